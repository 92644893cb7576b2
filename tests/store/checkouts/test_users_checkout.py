"""A change to the user's own checkout during a turn is reported, and blocks nothing."""

import os

from tests.support.quests import READER, scan


def test_an_edit_is_reported_everywhere_and_the_index_is_left_alone(project):
    project.commit({"clean.txt": "a\n", "dirty.txt": "a\n", ".gitignore": ".env\n"})
    project.write({"dirty.txt": "b\n", "mine.txt": "b\n", "clean.txt": "a\n", ".env": "A=1\n"})
    project.write({".worktreeinclude": ".env\n"})
    project.agent(
        "stray", f"cd {project.path}; for f in app.txt dirty.txt .env; do echo x >> $f; done"
    )
    index = project.path / ".git/index"
    before = index.stat()
    said = project.run("idle, stray, fixer").err
    line = "in turn 2, you or an agent changed files in your checkout: .env, app.txt, dirty.txt"
    assert f"warning: {line}\n" in said
    assert line in project.turning("status").out
    assert line in project.recorded(".turning/run/final.md")
    assert line in project.git("log", "turning/r/log")
    assert [(e["turn"], e["count"]) for e in project.events("checkout_changed")] == [(2, 3)]
    assert (index.stat().st_ino, index.stat().st_ctime_ns) == (before.st_ino, before.st_ctime_ns)


def test_a_commit_and_a_switch_are_reported_and_land_names_both_branches(project):
    project.agent("committer", f"git -C {project.path} commit -q --allow-empty -m Mine")
    project.agent("switcher", f"git -C {project.path} switch -qc other")
    old = project.git("rev-parse", "HEAD")[:12]
    project.run("committer, switcher, fixer")
    status = project.turning("status").out
    assert f"in turn 1, you or an agent moved your HEAD from {old} to " in status
    assert "in turn 2, you or an agent switched your checkout from main to other" in status
    assert project.events("run_started")[0]["branch"] == "main"
    assert "began on main, but you are now on other" in project.turning("land").err
    project.git("switch", "-q", "main")
    assert "began on" not in project.turning("land").err


def test_an_edit_before_a_kill_is_reported_on_resuming(project):
    project.agent("stray", f"once begun && {{ echo x >> {project.path}/app.txt; hang; }}")
    project.start("stray, fixer")
    project.kill_mid_turn()
    assert "in turn 1, you or an agent changed files" in project.turning("resume").err
    assert project.events("checkout_changed")[0]["files"] == ["app.txt"]


def test_jobs_report_a_change_once_and_never_our_own_files(project):
    project.agent("stray", f"[ $TURNING_TURN = 2 ] && echo x >> {project.path}/app.txt\n{READER}")
    items = "Number,Text\n" + "".join(f"{n},Pay 1.00\n" for n in range(4))
    scan(project, "stray", front="export: out.jsonl", items=items)
    assert project.sh("turning resume --jobs 2 > run.log 2>&1").code == 0
    assert [event["files"] for event in project.events("checkout_changed")] == [["app.txt"]]


def test_staging_is_reported_and_a_file_that_was_only_touched_is_read_once(project):
    reads = project.notes / "reads"
    project.commit({".gitattributes": "big.txt filter=counted\n", "big.txt": "a\n"})
    project.write({"mine.txt": "b\n"})
    project.agent("stager", f"git -C {project.path} update-index --add mine.txt")
    project.agent("counter", f"grep -c '' {reads} >> {project.notes}/counts")
    project.git(
        "config", "filter.counted.clean", f'[ "$PWD" != {project.path} ] || echo >> {reads}; cat'
    )
    project.start("counter, counter, counter, stager, fixer")
    os.utime(project.path / "big.txt", (0, 0))
    reads.write_text("")
    project.turning("resume")
    assert len(set((project.notes / "counts").read_text().split()) - {"0"}) == 1
    changes = project.events("checkout_changed")
    assert [(event["turn"], event["files"]) for event in changes] == [(4, ["mine.txt"])]
