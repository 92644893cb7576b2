"""Whatever an agent does to files or the index, its work is recorded as it is."""

import pytest


def test_an_agents_own_commits_are_folded_with_their_subjects(project):
    project.agent(
        "committer",
        """
        echo a > a.txt; git add -A; git commit -qm 'Add a'
        echo fixed > app.txt; git commit -qam 'Fix the app'; echo b > b.txt
    """,
    )
    project.run("committer")
    assert project.git("rev-list", "--count", "main..turning/r/work") == "1"
    assert "- Add a\n- Fix the app" in project.git("log", "-1", "turning/r/work", "--format=%B")
    assert project.code() == ["a.txt", "app.txt", "b.txt"]


def test_a_nested_repository_is_recorded_as_ordinary_files(project):
    project.commit({".gitignore": "*.log\n"})
    project.agent(
        "nester",
        """
        git init -q app; echo a > app/a.txt; echo x > app/x.log; git init -q app/deep; echo d > app/deep/d.txt
        git init -q lib; echo b > lib/b.txt; git -C lib add -A; git -C lib commit -qm b; git init -q empty
    """,
    )
    project.agent("later", "echo c > app/c.txt; rm lib/b.txt; echo fixed > app.txt")
    project.run("nester, later")
    assert project.code() == [".gitignore", "app.txt", "app/a.txt", "app/c.txt", "app/deep/d.txt"]
    assert "lib/b.txt" in project.events("attempt_recorded")[0]["change"]["files"]


def test_tricks_with_the_index_hide_nothing_and_delete_nothing(project):
    project.commit({"kept/k.txt": "k\n"})
    project.agent(
        "tricky",
        """
        echo n > new.txt; git add -N new.txt; git update-index --index-version 4
        git update-index --skip-worktree app.txt; echo fixed > app.txt; git rm -q --cached kept/k.txt
    """,
    )
    project.run("tricky")
    assert project.code() == ["app.txt", "kept/k.txt", "new.txt"]


@pytest.mark.main_path
def test_odd_files_are_recorded_as_they_are(project):
    project.commit(
        {"dir/inner.txt": "i\n", "file": "f\n", "tool": "t\n", "pipe": "p\n", "gone/x": "x"}
    )
    project.agent(
        "odd",
        """
        rm -r dir file pipe; echo now > dir; mkdir file; echo now > file/inner; chmod +x tool; mkfifo pipe
        mv gone elsewhere; ln -s elsewhere gone; ln -s /nowhere dangling
        echo x > "$(printf 'new\\nline')"; echo x > "$(printf 'caf\\351')"; echo x > ':(top)*'; echo x > ./-n
    """,
    )
    project.agent("undo", "rm -rf ./*; echo x > file", access="read")
    project.run("odd, undo, fixer")
    listing = project.git("ls-tree", "-r", "--format=%(objectmode) %(path)", "turning/r/work")
    assert listing.split("\n") == [
        "100644 -n",
        "100644 :(top)*",
        "100644 app.txt",
        '100644 "caf\\351"',
        "120000 dangling",
        "100644 dir",
        "100644 elsewhere/x",
        "100644 file/inner",
        "120000 gone",
        '100644 "new\\nline"',
        "100755 tool",
    ]
    project.assert_sound()


def test_included_and_set_up_files_stay_out_whatever_becomes_of_gitignore(project):
    project.commit({".gitignore": ".env\ndeps/\n", ".worktreeinclude": ".env\n"})
    project.write({".env": "MODE=test\n"})
    project.agent("emptier", ": > .gitignore; git add -A; git commit -qm All; echo x > deps/later")
    setup = "mkdir deps; echo x > deps/lib; echo rewritten > app.txt"
    project.run("emptier", "--setup", setup, "--check", "grep -q MODE .env && test -e deps/lib")
    assert project.git("diff", "--name-only", "main", "turning/r/work") == ".gitignore"


def test_ignored_files_that_an_agent_has_git_track_are_recorded(project):
    project.commit({".gitignore": "*.log\nlib/\n", "util.py": "x\n"})
    project.agent(
        "forcer",
        "echo x | tee kept.log > noise.log; git add -f kept.log; mkdir lib; git mv util.py lib/",
    )
    project.run("forcer, fixer")
    assert project.code() == [".gitignore", "app.txt", "kept.log", "lib/util.py"]


def test_work_beside_or_upon_what_setup_made_is_recorded(project):
    project.agent("worker", "echo x > gen/written.py; sleep 0.02; echo edited > deps.lock")
    project.run("worker, fixer", "--setup", "mkdir -p gen; touch gen/stamp deps.lock")
    assert project.code() == ["app.txt", "deps.lock", "gen/written.py"]


def test_a_reader_cannot_hide_a_file_for_the_next_writer(project):
    project.agent("reader", "echo notes.md > .gitignore; echo junk > notes.md", access="read")
    project.run("reader, fixer")
    assert project.code() == ["app.txt"]


def test_a_change_of_case_does_not_double_a_file_where_case_is_ignored(project):
    project.git("config", "core.ignoreCase", "true")
    # The link stands in for a disk on which both spellings name one file.
    project.agent("renamer", "git mv app.txt App.txt; [ -e app.txt ] || ln App.txt app.txt")
    project.run("fixer, renamer")
    assert project.code() == ["app.txt"]
