"""What becomes of an item's edits when a quest with `edits: true` is amended."""

from tests.support.quests import rows

QUEST = (
    "---\nitems: '*.src'\nagent: editor\nedits: true\n---\n# Task\nFix {{ item.path }}\n# Gate\n"
)
FINE = "## fine\n- exists: a.src\n"
OWN = "## own\n- only: `{{ item.path }}`\n"


def begin(project, script, rules=FINE):
    project.commit({"a.src": "old\n", "b.src": "old\n", "other.txt": "keep\n"})
    project.agent("editor", script)
    project.write({"r.md": QUEST + rules})
    project.turning("scan", "r.md")


def rejudge(project, rules):
    project.write({"r.md": QUEST + rules})
    said = project.turning("scan", "r.md", "--update", "--rejudge", "--json")
    return {key: ids for key, ids in said.json["changes"]["rejudged"].items() if ids}


def states(project):
    return {row["id"]: row["state"] for row in rows(project, "r")}


def test_edits_that_a_new_rule_fails_neither_pass_unchanged_nor_land(project):
    damage = "grep -q new a.src || echo lost > other.txt"
    begin(project, f"{damage}; echo new > $TURNING_ITEM")
    project.turning("loop")
    assert rejudge(project, OWN) == {"answers": 2, "reopened": ["a.src"]}
    assert project.recorded("other.txt") == "keep\n"
    assert "Its edits are no longer in the code" in project.turning("next").out
    project.turning("loop", expect=1, cause="gave up")
    assert states(project) == {"a.src": "DONE", "b.src": "PASS"}
    project.turning("land")
    assert project.git("show", "--name-only", "--format=", "HEAD").split() == ["b.src"]
    project.turning("retry", "--item", "b.src")
    project.turning("land")
    assert (project.path / "b.src").read_text() == "old\n"


def test_edits_that_were_set_aside_are_judged_again_with_no_call_to_a_model(project):
    script = "echo new > $TURNING_ITEM; [ $TURNING_ITEM = b.src ] || echo lost > other.txt"
    begin(project, script, OWN + "- level: review\n")
    project.turning("loop", expect=3, cause="needs review: a.src")
    assert rejudge(project, FINE) == {"answers": 2, "passed": ["a.src"]}
    assert project.recorded("other.txt") == "lost\n"
    assert project.status()["status"] == "completed"

    # This rule fails b.src too, but only while the edits of a.src are in the code.
    rule = "## kept\n- run: `grep -q keep other.txt`\n- level: review\n"
    assert rejudge(project, rule) == {"answers": 2, "to_review": ["a.src"]}
    assert (project.recorded("other.txt"), project.recorded("b.src")) == ("keep\n", "new\n")
    project.turning("approve", "--item", "a.src")
    assert project.recorded("a.src") == "new\n"
    project.turning("retry", "--item", "a.src")
    assert (project.recorded("other.txt"), project.recorded("a.src")) == ("keep\n", "old\n")
    assert len(project.events("attempt_started")) == 2
    project.assert_sound()


def test_edits_that_cannot_come_out_need_a_review(project):
    begin(project, "[ $TURNING_ATTEMPT != 1 ] || echo $TURNING_ITEM > other.txt")
    project.turning("loop")
    left_in = "still has the earlier edits of 1 reopened item: a.src"
    assert left_in in project.turning("retry", "--item", "a.src").err
    project.turning("land", expect=1, cause=left_in)
    project.turning("loop", expect=3, cause=left_in)
    assert left_in in project.turning("land", "--branch", "seen").err
    project.turning("retry", "--state", "pass")
    assert project.recorded("other.txt") == "keep\n"


def test_a_new_file_must_be_in_the_runs_code(project):
    begin(project, "true")
    project.commit({"c.src": "old\n"})
    for flags in [(), ("--update",)]:
        project.turning("scan", "r.md", *flags, expect=2, cause="c.src: not in the run's code")
    project.turning("sync")
    project.turning("scan", "r.md")
    assert "Fix c.src" in project.turning("next").out
