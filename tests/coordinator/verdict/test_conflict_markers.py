"""An unresolved conflict is never done, even in a file that no check reads."""

MARKERS = "printf '<<<<<<< ours\\na\\n=======\\nb\\n>>>>>>> theirs\\n'"


def test_a_rebase_that_stopped_at_a_conflict(project):
    project.commit({"notes.txt": "old\n"})
    project.git("switch", "-qc", "other")
    project.commit({"notes.txt": "theirs\n"}).git("switch", "-q", "main")
    rebase = "echo ours > notes.txt; git commit -qam Mine; git rebase other; echo fixed > app.txt"
    project.agent("builder", rebase)
    project.run("builder, idle", expect=1, cause="conflict markers are left")
    assert 'where=notes.txt:1 expected="no conflict markers"' in project.prompt(2)
    project.turning("land", "--force", "--branch=out", expect=1, cause="markers, in notes.txt:1")


def test_resolved_markers_and_those_on_the_base_are_no_fault(project):
    project.sh(f"{MARKERS} > manual.txt; git add -A; git commit -qm Manual")
    project.agent("builder", f"{MARKERS} >> manual.txt; once first && {MARKERS} > a || rm a")
    project.run("builder, builder, fixer")
    assert "a:1" in project.prompt(2) and "a:1" not in project.prompt(3).split("## Checks")[1]


def test_an_item_that_leaves_markers_fails(project):
    project.agent("worker", f"{MARKERS} > app.txt")
    project.commit(
        {"q.md": "---\nitems: '*.txt'\nagent: worker\nedits: true\n---\n# Task\n{{ item.path }}\n"}
    )
    project.turning("scan", "q.md")
    project.turning("loop", expect=1, cause="1 gave up")
    assert project.recorded("app.txt", "q") == "broken\n"
