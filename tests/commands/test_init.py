"""`init`, and the git hooks that it installs."""

import shlex

import pytest

from turning_git.system.yaml_text import load


@pytest.mark.parametrize(
    ("files", "proposed"),
    [
        (
            {"package.json": '{"scripts": {"test": "x"}}', "package-lock.json": "{}"},
            ["npm ci", "npm test"],
        ),
        ({"pyproject.toml": "[tool.pytest]", "uv.lock": ""}, ["uv sync", "pytest -q"]),
        ({}, ["no setup was found", "no check was found"]),
    ],
)
def test_init_proposes_what_the_project_implies_and_doctor_accepts_it(project, files, proposed):
    project.write(files)
    project.configure(default="fixer")
    said = project.turning("init").out
    assert [text in said for text in proposed] == [True, True]
    assert project.faults(expect=0) == {}
    assert "kept .turning/gate.md" in project.turning("init").out


def test_a_run_is_judged_by_the_commands_that_init_proposed(project):
    test = "require('assert').equal(fs.readFileSync('app.txt', 'utf8'), require('wanted'))"
    project.commit(
        {
            "package.json": '{"scripts": {"test": "node test.js"}, '
            '"devDependencies": {"wanted": "file:wanted"}}',
            "test.js": f"const fs = require('fs'); {test}",
            "wanted/package.json": '{"name": "wanted", "version": "1.0.0"}',
            "wanted/index.js": "module.exports = 'fixed\\n'",
        }
    )
    project.git("rm", "-rq", "--ignore-unmatch", ".turning")
    assert "echo node_modules/ >> .gitignore" in project.turning("init").out
    project.commit({".gitignore": "node_modules/\n"})
    assert ".gitignore" not in project.turning("init").out
    project.env["npm_config_offline"] = "true"
    project.run("fixer", "--no-sandbox", "--gate", ".turning/gate.md")
    started = project.events("run_started")[0]
    assert [bool(check.get("facts")) for check in started["base_checks"]["checks"]] == [True]


def test_a_setup_is_read_back_as_it_was_proposed(project):
    need = "six; os_name != 'a: b#c'"
    project.commit({"pyproject.toml": f'[project]\ndependencies = ["{need}"]', "test_a.py": ""})
    project.turning("init")
    setup = load((project.path / ".turning/config.yaml").read_text())["setup"]
    assert shlex.split(setup)[-2:] == [need, "pytest"]


@pytest.mark.main_path
def test_an_ignored_env_file_is_pointed_out_before_anything_is_spent(project):
    project.commit({".gitignore": ".env\n"}).write({".env": "A=1\n"})
    assert "echo .env >> .worktreeinclude" in project.turning("init").out
    assert "echo .env >> .worktreeinclude" in project.start("idle").err


@pytest.fixture
def hooked(project):
    project.install_hook("pre-push", 'cat > "$NOTES/earlier-hook"')
    project.turning("init", "--hooks")
    project.turning("init", "--hooks")
    project.agent("worker", "echo fixed > app.txt; send a.md Hi 'artifacts: app.txt'")
    project.commit({"more.txt": "more\n"}).run("worker")
    return project


def test_the_hooks_keep_the_record_off_ordinary_branches(hooked):
    head = hooked.git("rev-parse", "HEAD")
    for command in ("merge", "merge --no-ff --no-edit", "merge --squash"):
        done = hooked.sh(f"git {command} turning/r/log && git commit -m Oops")
        assert "does not belong on an ordinary branch" in done.err
        assert hooked.git("rev-parse", "HEAD") == head
        hooked.git("reset", "-q", "--merge")
    hooked.git("merge", "-q", "turning/r/work")


def test_the_hooks_stop_an_accidental_push(hooked):
    hooked.git("init", "-q", "--bare", "../remote.git")
    for flag in ("--all", "--tags"):
        assert "would publish" in hooked.sh(f"git push ../remote.git {flag}").err
    assert hooked.git("ls-remote", "../remote.git") == ""
    hooked.git("push", "-q", "../remote.git", "main", "turning/r/work", "turning/r/log")
    assert "refs/heads/main" in (hooked.notes / "earlier-hook").read_text()


@pytest.mark.main_path
def test_a_hook_that_was_there_keeps_its_name_and_its_neighbours(project):
    project.write({".git/hooks/helper.sh": 'echo "no, says $(basename "$0")"; exit 1\n'})
    project.install_hook("pre-commit", '. "$(dirname "$0")/helper.sh"')
    project.turning("init", "--hooks")
    assert "no, says pre-commit" in project.sh("git commit --allow-empty -m x").err
