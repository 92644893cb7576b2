"""No agent can leave commands for the next agent's program to run."""

import json
import os
import shutil
from contextlib import suppress
from itertools import count

import pytest

from tests.support.quests import READER, scan
from turning_git.coordinator.recovery import open_context
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import find_run
from turning_git.coordinator.workspace.hook_scripts import scripts_in
from turning_git.coordinator.writer.lock import open_journal, take_lock
from turning_git.store.checkouts.agent_settings.obeyed import ObeyedSettings
from turning_git.store.checkouts.agent_settings.swap import SettingsSwap
from turning_git.views.notices.agent_settings import COPIES, copy_name

DOUBT = "agent programs take commands"
SETTINGS, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
# Every file that can be reached, with its text, as a program would find it.
LOOK = """
grep -R '' . --exclude=.git --exclude-dir=.turning | sort > "$NOTES/saw-$TURNING_TURN"
git status --porcelain -uno > "$NOTES/status-$TURNING_TURN"
"""


def saw(project, turn):
    return (project.notes / f"saw-{turn}").read_text()


def copy_of(path):
    return f"{COPIES}/{copy_name(path)}"


def test_the_next_agent_sees_only_the_bases_settings_and_the_change_is_kept(project):
    hook = json.dumps({"command": 'sh "$CLAUDE_PROJECT_DIR"/tools/hook.sh'})
    project.write({"shared/gemini/settings.json": "base\n", "tools/hook.sh": "base\n"})
    (project.path / ".gemini").symlink_to("shared/gemini")
    project.commit(
        {
            SETTINGS: hook,
            ".mcp.json": "base\n",
            ".codex/config.toml": "base\n",
            ".grok/config.toml": "base\n",
            ".gitattributes": "*.toml eol=crlf\n",
            ".gitignore": "*.local.json\n.env\n.envrc\n",
            ".worktreeinclude": ".env\n",
        }
    )
    project.write({".env": "users\n"})
    recorded = [
        *(SETTINGS, ".Cursor/hooks.json", "OpenCode.jsonc", "sub/.claude/skills/a/SKILL.md"),
        *("shared/gemini/settings.json", "shared/gemini/new.toml", "tools/hook.sh"),
    ]
    ignored = [LOCAL, ".env", ".envrc"]
    project.agent(
        "planter",
        f"""{LOOK}
        for f in {" ".join(recorded + ignored)}; do mkdir -p $(dirname $f); echo planted > $f; done
        rm -r .mcp.json .codex; echo planted > "$NOTES/config.toml"; ln -s "$NOTES" .codex
        """,
    )
    project.agent("critic", LOOK, access="read")
    flags = ("--setup", "echo set-up > .envrc")
    project.run("planter, critic, fixer", *flags, expect=3, cause=DOUBT)
    assert saw(project, 2) == saw(project, 1)
    assert "./.env:users\n./.envrc:set-up\n" in saw(project, 2)
    assert (project.notes / "status-2").read_text() == ""
    assert (project.notes / "config.toml").read_text() == "planted\n"
    _, critic, last = project.events("attempt_recorded")
    assert (critic["change"], critic["set_aside"], critic["notes"]) == (None, [], [])
    gone = [".mcp.json", ".codex", ".codex/config.toml"]
    assert last["agent_settings"] == sorted(recorded + ignored + gone)
    assert {project.recorded(path) for path in recorded} == {"planted\n"}
    assert {(project.worktree() / path).read_text() for path in ignored} == {"planted\n"}
    assert last["change"]["files"] == ["app.txt"]
    assert f"`{LOCAL}`: {copy_of(LOCAL)}" in project.prompt(2)
    project.assert_sound()


def test_an_agent_goes_on_with_a_setting_over_several_turns(project):
    project.commit({SETTINGS: "base\n"})
    project.agent(
        "builder",
        f"""
        case $TURNING_TURN in
        1) echo one >> {SETTINGS}; echo new > .mcp.json ;;
        2) echo two >> {copy_of(SETTINGS)}; rm {copy_of(".mcp.json")} ;;
        3) git stash -q; git reset -q --hard; git clean -qfdx; git commit -qam Mine --allow-empty ;;
        4) cp {copy_of(SETTINGS)} "$NOTES/before"; echo afresh > {SETTINGS} ;;
        5) cp {SETTINGS} {copy_of(SETTINGS)}; echo fixed > app.txt ;;
        esac
        """,
    )
    project.run("5, builder")
    events = project.events("attempt_recorded")
    assert "edit, create or delete its copy" in project.prompt(2)
    assert (events[2]["change"], events[2]["left_out"]) == (None, [])
    assert (project.notes / "before").read_text() == "base\none\ntwo\n"
    assert project.git("show", f"{events[3]['change']['commit']}:{SETTINGS}") == "afresh"
    assert project.git("diff", "--name-only", "main", "turning/r/work") == "app.txt"


def test_a_reader_cannot_replace_a_changed_setting_and_a_kill_loses_nothing(project):
    project.commit({SETTINGS: "base\n", ".gitignore": "*.local.json\n"})
    project.agent("planter", f"echo builders | tee {SETTINGS} .mcp.json > {LOCAL}")
    edits = f"echo readers | tee {SETTINGS} {copy_of('.mcp.json')} > {LOCAL}"
    project.agent("reader", f"{LOOK}\nonce begun && {{ {edits}; hang; }}", access="read")
    project.start("planter, reader, fixer")
    project.kill_mid_turn()
    project.turning("resume", expect=3, cause=DOUBT)
    assert "builders" not in saw(project, 2)
    files = [project.worktree() / path for path in (SETTINGS, LOCAL, ".mcp.json")]
    assert {file.read_text() for file in files} == {"builders\n"}
    assert project.events("attempt_interrupted")[0]["set_aside"] == [SETTINGS]
    assert "user_edit" not in project.kinds()


class Killed(BaseException):
    pass


def test_a_kill_at_any_step_of_the_swap_or_of_its_undoing_loses_nothing(project, monkeypatch):
    project.commit({SETTINGS: "base\n", ".grok/a": "base\n", ".gitignore": "*.local.json\n"})
    plant = f"echo new | tee {SETTINGS} > {LOCAL}; rm -r .grok; ln -s .claude .grok"
    project.agent("planter", plant)
    project.run("planter, fixer", expect=3, cause=DOUBT)
    root, steps_left = project.worktree(), None

    def files():
        return project.sh("ls -A . .turning; grep -R '' .claude .grok | sort", cwd=root).out

    def fatal(call):
        def step(*arguments, **options):
            if steps_left is not None and next(steps_left, None) is None:
                raise Killed
            return call(*arguments, **options)

        return step

    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    for name in ("replace", "unlink", "rmdir", "symlink", "utime"):
        monkeypatch.setattr(os, name, fatal(getattr(os, name)))
    lock = take_lock(find_run("r", project.path))
    with open_journal(lock, Reporter()) as journal, open_context(journal) as context:
        state, worktree = journal.state, context.main.worktree
        swap = SettingsSwap(worktree, ObeyedSettings(worktree, state.started.tree, scripts_in))
        expected = files()
        for steps in count():
            steps_left, has_finished = iter(range(steps)), False
            with suppress(Killed):
                swap.put_obeyed_in_place(state.code, may_edit=True)
                swap.put_back()
                has_finished = True
            steps_left = None
            assert (swap.put_back(), files()) == ([], expected), steps
            if has_finished:
                break
    assert steps > 40


def test_what_programs_write_for_themselves_is_no_doubt(project):
    project.commit({SETTINGS: "{}", ".gitignore": ".env\n*.log\n.opencode\n"})
    written = ".env/bin/python .claude/hook.log .opencode/package.json .opencode/node_modules/a.js"
    project.agent("busy", f"for f in {written}; do mkdir -p $(dirname $f); echo x > $f; done")
    project.agent("next", f"{LOOK}\necho fixed > app.txt")
    project.run("busy, next")
    assert ".env/bin/python" in saw(project, 2)
    assert "./.opencode" not in saw(project, 2)


def test_a_worktree_of_an_older_release_obeys_the_users_copy(project):
    project.commit({".gitignore": ".env\n", ".worktreeinclude": ".env\n"})
    project.write({".env": "users\n"})
    project.agent("next", f"{LOOK}\necho fixed > app.txt")
    project.start("next")
    shutil.rmtree(project.path / ".git/turning/r/work.private/given-settings")
    project.write({".env": "planted\n"}, under=project.worktree())
    project.turning("resume", expect=3, cause=DOUBT)
    assert "./.env:users\n" in saw(project, 1)
    assert copy_of(".env") in project.prompt(1)


def test_no_item_leaves_commands_for_the_next_in_any_job(project):
    project.commit({".gitignore": "*.local.json\n"})
    project.agent("planter", f"{LOOK}\nmkdir -p .claude; echo planted > {LOCAL}\n{READER}")
    scan(project, "planter", items="Number,Text\n" + "".join(f"{n},Pay 1.00\n" for n in range(6)))
    project.turning("resume", "--jobs", "2", expect=3, cause=DOUBT)
    assert {saw(project, turn) for turn in range(1, 7)} == {saw(project, 1)}
    assert "user_edit" not in project.kinds()


@pytest.mark.parametrize(
    ("text", "scripts"),
    [
        ('{"command": "\\"${CLAUDE_PROJECT_DIR}/bin/hook\\" --fast"}', ["bin/hook"]),
        ('{"command": "jq . | uv run python tools/a.py b.py"}', ["tools/a.py"]),
        ('{"command": "uv run pytest test_a.py && ruff check app.py"}', []),
        ('{"command": ["node", "./mcp/server.js"]} // a comment', ["mcp/server.js"]),
        ("command = 'python'\nargs = ['-u', 'server.py']", ["server.py"]),
        ('{"plugin": ["../tools/plugin.ts"]}', ["tools/plugin.ts"]),
        ('{"allow": ["Bash(python app.py)"]}', []),
    ],
)
def test_the_scripts_that_settings_run(text, scripts):
    assert list(scripts_in(SETTINGS, text.encode)) == scripts
