"""The main path, in every kind of repository that people have."""

import shutil
from pathlib import Path

import pytest

from tests.support.project import Project

NEWER_GIT = Path(__file__).parents[2] / ".tools/conda/bin"


def main_path(project):
    """Run with a message, an artifact and a crash; resume; land."""
    project.agent(
        "worker",
        """
        echo fixed > app.txt; send a.md Done 'artifacts: app.txt'
        await "$TURNING_OUTBOX/a.md.accepted"; git commit -qam Mine; once begun && hang
    """,
    )
    project.start("worker")
    project.kill_mid_turn()
    project.turning("resume")
    project.turning("land")
    assert (project.path / "app.txt").read_text() == "fixed\n"
    assert project.git("show", "--format=", "--name-only") == "app.txt"
    assert project.git("status", "--porcelain") == ""
    assert project.bodies() == ["Done"]
    project.assert_sound()


def test_sha256(blank):
    main_path(blank.init("--object-format=sha256"))


def test_reftable(blank):
    assert shutil.which("git", path=NEWER_GIT), "`make test` installs a newer git"
    blank.env["PATH"] = f"{NEWER_GIT}:{blank.env['PATH']}"
    main_path(blank.init("--ref-format=reftable"))


def test_a_shallow_clone(project):
    project.commit({"more.txt": "more\n"})
    project.git("clone", "-q", "--depth=1", f"file://{project.path}", "../shallow")
    main_path(project.at(project.root / "shallow"))


def test_a_linked_worktree_of_a_bare_repository(project):
    project.git("clone", "-q", "--bare", ".", "../bare.git")
    project.git("-C", "../bare.git", "worktree", "add", "-q", "../linked", "main")
    main_path(project.at(project.root / "linked"))


def test_a_sparse_checkout(project):
    project.commit({"in/a.txt": "a\n", "out/b.txt": "b\n"})
    project.git("sparse-checkout", "set", "--sparse-index", "in")
    main_path(project)
    assert (project.worktree() / "out/b.txt").exists()
    assert not (project.path / "out").exists()


def test_index_version_4_and_a_split_index(project):
    project.sh("git config index.version 4; git update-index --index-version 4 --split-index")
    main_path(project)


def test_no_commit_yet(blank):
    blank.git("init", "-q")
    main_path(blank)
    assert blank.git("rev-list", "--count", "HEAD") == "1"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dépôt d'été", "caf\udce9"], ids=["accents", "not UTF-8"])
def test_spaces_and_odd_letters_in_every_path(tmp_path, name):
    main_path(Project(tmp_path / "mes données", name).init())


def test_the_users_hooks_signing_and_identity_do_not_affect_a_run(project):
    hooks = ("pre-commit", "post-checkout", "reference-transaction", "post-index-change")
    for name in hooks:
        project.write({f".git/hooks/{name}": '#!/bin/sh\ntouch "$NOTES/hook-ran"; exit 1\n'})
        (project.path / ".git/hooks" / name).chmod(0o755)
    (project.home / ".gitconfig").write_text(
        "[commit]\ngpgsign = true\n[tag]\ngpgsign = true\n[gpg]\nprogram = false\n"
        "[user]\nuseConfigOnly = true\n[color]\nui = always\n[status]\nshowUntrackedFiles = no\n"
    )
    project.agent("worker", "echo fixed > app.txt; echo n > n.txt; send a.md Hi 'artifacts: n.txt'")
    project.run("worker", env={"GIT_AUTHOR_NAME": "Leaked"})
    assert not (project.notes / "hook-ran").exists()
    assert project.code() == ["app.txt", "n.txt"]
    assert "Leaked" not in project.git("log", "turning/r/log")


def test_line_end_filters_apply_to_code_and_never_to_the_record(project):
    project.commit({".gitattributes": "* text eol=crlf\n"})
    project.git("config", "core.safecrlf", "true")
    project.agent(
        "worker",
        """
        printf 'fixed\\r\\n' > app.txt; echo lf > lf.txt; send a.md Hi 'artifacts: app.txt'
    """,
    )
    project.run("worker")
    assert project.recorded("app.txt") == "fixed\n"
    assert project.recorded(".turning/run/artifacts/app.txt") == "fixed\r\n"


@pytest.fixture
def with_submodule(project):
    for name in ("inner", "lib"):
        other = project.at(project.root / name)
        other.path.mkdir()
        other.init()
    allow = ("-c", "protocol.file.allow=always")
    project.git(*allow, "submodule", "add", "-q", "../inner", "inner", cwd=project.root / "lib")
    project.git("commit", "-qm", "Add inner", cwd=project.root / "lib")
    project.git(*allow, "submodule", "add", "-q", "../lib", "vendor/lib")
    project.git(*allow, "submodule", "update", "-q", "--init", "--recursive")
    project.git("commit", "-qm", "Add lib")
    return project


def test_submodules_have_real_content_in_every_checkout(with_submodule):
    config = (with_submodule.path / ".git/config").read_text()
    check = "grep -q fixed app.txt && test -s vendor/lib/inner/app.txt"
    with_submodule.run("fixer", "--check", check)
    with_submodule.commit({"moved.txt": "on\n"}).turning("land")
    assert (with_submodule.path / ".git/config").read_text() == config
    assert with_submodule.git("status", "--porcelain") == ""


def test_a_change_inside_a_submodule_needs_review_and_is_not_removed_unasked(with_submodule):
    with_submodule.agent("deep", "echo changed > vendor/lib/app.txt")
    with_submodule.run("deep, fixer", expect=3, cause="changed inside a submodule")
    with_submodule.turning("remove", expect=1, cause="changed inside a submodule")
    with_submodule.turning("remove", "--force")


def test_lfs_files_are_real_in_checkouts_and_pointers_in_git(project):
    project.env["PATH"] += f":{NEWER_GIT}"
    project.git("lfs", "install")
    project.commit({".gitattributes": "*.bin filter=lfs -text\n", "old.bin": "old content\n"})
    project.agent("worker", "cat old.bin > new.bin; echo more >> new.bin")
    project.run("worker", "--check", "grep -q 'old content' new.bin && grep -q old old.bin")
    assert project.recorded("new.bin").startswith("version https://git-lfs")
    project.turning("land")
    assert (project.path / "new.bin").read_text() == "old content\nmore\n"
