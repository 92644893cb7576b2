"""Several items of a quest that edits code, at once."""

import signal

import pytest

from tests.support.quests import counts

QUEST = """\
---
items: "*.src"
agent: worker
edits: true
---
# Task
Finish {{{{ item.path }}}}

# Gate
## finished
- run: `grep -q done {{{{ item.path }}}}`
{rules}
"""
# `after a` waits until the edits of a.src are in the code.
PRELUDE = """\
me=${TURNING_ITEM%.src}; echo $me >> "$NOTES/calls"; touch "$NOTES/here-$me"
after() { for _ in $(seq 999); do git show turning/r/work:$1.src | grep -q done && break; sleep 0.05; done; }
finish() { echo done >> $TURNING_ITEM; }
"""


def scan(project, names, script, rules=""):
    project.commit({f"{name}.src": "todo\n" for name in names} | {"shared.txt": "old\n"})
    project.agent("worker", f"{PRELUDE}{script}\necho Finished")
    project.write({"r.md": QUEST.format(rules=rules)})
    project.turning("scan", "r.md")


def files(project):
    names = [name for name in project.code() if name != "app.txt"]
    return {name: (project.worktree() / name).read_text().split() for name in names}


def attempts_of(project, item):
    attempts = project.events("attempt_recorded")
    return [(e["state"], e["root_cause"]) for e in attempts if e["item"] == item]


@pytest.mark.main_path
def test_a_conflict_and_a_merge_that_breaks_are_facts_for_the_next_try(project):
    scan(
        project,
        "abc",
        """case $me.$TURNING_ATTEMPT in
        a.1) await "$NOTES/here-b"; await "$NOTES/here-c"; echo by-a > shared.txt; touch x.uses;;
        b.1) after a; echo by-b > shared.txt;;
        b.2) echo by-b >> shared.txt;;
        c.1) after a; touch y.uses;;
        c.2) git status --porcelain > "$NOTES/status"; rm y.uses; echo Mended; exit;;
        esac; finish""",
        rules="## one-user\n- run: `test ! -e x.uses || test ! -e y.uses`",
    )
    project.turning("loop", "--jobs", 3)
    assert attempts_of(project, "b.src") == [("TODO", "merges-cleanly"), ("PASS", None)]
    assert all(side in project.prompt(2, 2) for side in ("where=shared.txt", "by-a", "by-b"))
    assert attempts_of(project, "c.src") == [("TODO", "one-user"), ("PASS", None)]
    assert (project.notes / "status").read_text() == " M c.src\n?? y.uses\n"
    done = {f"{name}.src": ["todo", "done"] for name in "abc"}
    assert files(project) == done | {"shared.txt": ["by-a", "by-b"], "x.uses": []}
    history = project.git("log", "-p", "turning/r/work")
    assert "<<<<<<<" not in history
    assert "y.uses" not in history
    project.assert_sound()


def test_items_that_pass_apart_are_judged_again_together(project):
    """Both are judged before either enters the code. The user edits it meanwhile."""
    rule = f"""## one-user
- run: `sh {project.notes}/check`"""
    scan(project, "ab", "finish; touch $me.uses", rules=rule)
    (project.notes / "check").write_text(
        f"""cd {project.notes}; echo $TURNING_ITEM >> checks; touch judged-$TURNING_ITEM
        until [ -e judged-a.src ] && [ -e judged-b.src ]; do sleep 0.05; done
        echo mine > {project.worktree()}/shared.txt
        cd "$OLDPWD"; test ! -e a.uses || test ! -e b.uses"""
    )
    project.turning("loop", "--jobs", 2, expect=1, cause="gave up")
    assert counts(project) == {"PASS": 1, "DONE": 1}
    code = files(project)
    assert len([name for name in code if name.endswith(".uses")]) == 1
    assert code["shared.txt"] == ["mine"]
    assert len(project.events("user_edit")) == 1
    project.assert_sound()


def test_new_faults_in_other_files_count_and_the_last_items_run_shows_the_old(project):
    check = project.notes / "check"
    scan(
        project,
        "abc",
        """case $me.$TURNING_ATTEMPT in
        a.1) await "$NOTES/here-b"; finish;;
        b.1) after a; finish; echo old > app.txt;;
        b.2) git checkout -q app.txt;;
        c.1) after b; finish;;
        esac""",
        rules=f"## lint\n- run: `sh {check}`\n- scope: item",
    )
    check.write_text(
        f"""echo $TURNING_ITEM >> {project.notes}/linted
        grep -n old app.txt shared.txt | sed 's/:old/: error: it is old/'; exit 1"""
    )
    project.turning("loop", "--jobs", 2)
    assert attempts_of(project, "b.src") == [("TODO", "lint"), ("PASS", None)]
    assert "where=app.txt:1" in project.prompt(2, 2)
    assert (project.notes / "linted").read_text().split().count("c.src") == 1


def test_edits_that_were_set_aside_can_be_approved_after_others_have_passed(project):
    scan(
        project,
        "ab",
        """finish; [ $me = a ] && await "$NOTES/judging-b" || touch risky""",
        rules=f"""## look
- run: `sh {project.notes}/check`
- level: review""",
    )
    (project.notes / "check").write_text(
        f"""[ -e risky ] || exit 0; touch {project.notes}/judging-b
        until git show turning/r/work:a.src | grep -q done; do sleep 0.05; done; exit 1"""
    )
    project.turning("loop", "--jobs", 2, expect=3, cause="1 needs review")
    assert project.events("attempt_recorded")[-1]["set_aside"] == ["b.src", "risky"]
    project.turning("approve", "--item", "b.src")
    done = {f"{name}.src": ["todo", "done"] for name in "ab"}
    assert files(project) == done | {"risky": [], "shared.txt": ["old"]}
    project.assert_sound()


@pytest.mark.parametrize(("number", "jobs"), [(signal.SIGKILL, 1), (signal.SIGINT, 2)])
def test_a_kill_repeats_only_the_attempts_under_way(project, number, jobs):
    """d never passes, and must not take out what passed after it was first cut off."""
    scan(
        project,
        "abcd",
        """case $me.$TURNING_ATTEMPT in
        a.1) finish;;
        b.1) echo draft >> b.src;;
        b.2|c.1) finish; touch "$NOTES/at-$me"; hang;;
        d.*) echo junk >> d.src; touch "$NOTES/at-$me"; hang;;
        esac""",
    )
    loop = project.spawn("loop", "--jobs", "3")
    project.wait_for(lambda: len(list(project.notes.glob("at-*"))) == 3)
    loop.send_signal(number)
    assert loop.wait(timeout=60) in (-signal.SIGKILL, 130)
    project.release()
    project.turning("loop", "--jobs", jobs, expect=1, cause="gave up")
    assert "".join(sorted((project.notes / "calls").read_text().split())) == "abbbccdddd"
    assert files(project) == {
        "a.src": ["todo", "done"],
        "b.src": ["todo", "draft", "done"],
        "c.src": ["todo", "done"],
        "d.src": ["todo"],
        "shared.txt": ["old"],
    }
    project.assert_sound()


def test_an_item_that_keeps_erring_is_put_aside_without_its_edits(project):
    scan(project, "ab", "finish; [ $me = a ] || { after a; exit 1; }")
    project.turning("loop", "--jobs", 2, expect=4, cause="b.src")
    assert files(project) == {"a.src": ["todo", "done"], "b.src": ["todo"], "shared.txt": ["old"]}
    project.assert_sound()
