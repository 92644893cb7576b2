"""`turning tasks`, on real runs."""

import signal

import pytest

from tests.support.plans import calls, files, statuses, work, write_plan
from tests.support.programs import MockModel

NIGHT = """
## late
- after: a, b

DO{test -e a -a -e b && touch late}

## a
DO{touch a "$NOTES/a"; await test -e "$NOTES/b"}

## b
DO{touch b "$NOTES/b"; await test -e "$NOTES/a"}

## broken
DO{touch bad}

## held
- after: broken

DO{touch held}
"""


def test_a_failure_holds_back_only_its_dependents_and_an_edit_carries_on(project):
    write_plan(project, NIGHT)
    before = project.checkout_state()
    order = project.turning("tasks", "plan.md", "--dry-run").out
    assert [line.split()[:2] for line in order.splitlines()[3:]] == [
        ["1", "a"], ["1", "b"], ["1", "broken"], ["2", "late"], ["2", "held"]
    ]  # fmt: skip
    assert project.git("branch", "--list") == "* main"

    done = project.turning("tasks", "plan.md", "--jobs", "2", expect=1, cause="3 of 5 tasks landed")
    assert "held: it waits for broken" in done.out and "turning status plan-broken" in done.out
    assert "turning tasks plan.md --jobs 2" in done.out and "a      | run landed on" in done.err
    assert "merged tasks/plan" in done.err and "checks on the new base" not in done.err
    assert files(project) == ["a", "app.txt", "b", "late"]
    assert project.git("rev-list", "--count", "main..tasks/plan") == "3"
    assert calls(project) == ["plan-a DO", "plan-b DO", "plan-broken DO", "plan-late DO"]
    assert project.checkout_state() == before

    # Neither a removed run nor a failed one is repeated, nor one that is edited after it landed.
    project.turning("clean", "--purge")
    write_plan(project, NIGHT.replace("touch late", "touch later"))
    log = project.git("rev-parse", "turning/plan-broken/log")
    tasks = work(project, expect=1)
    assert statuses(tasks) == dict.fromkeys(["a", "b", "late"], "landed") | {
        "broken": "failed",
        "held": "blocked",
    }
    assert tasks["late"]["run"] is None and "edited after it landed" in tasks["late"]["reason"]
    assert not calls(project) and project.git("rev-parse", "turning/plan-broken/log") == log

    write_plan(project, NIGHT.replace("touch bad", "touch good"))
    assert work(project)["broken"]["run"] == "plan-broken-2"
    assert calls(project) == ["plan-broken-2 DO", "plan-held DO"]
    assert "bad" in project.code("plan-broken")
    project.assert_sound("plan-held")

    # In the user's own history, a task's name is free again.
    project.git("merge", "-q", "tasks/plan")
    write_plan(project, "## a\nDO{touch again}\n")
    work(project)
    assert "again" in files(project)


def test_tasks_at_once_have_their_own_numbers_and_are_judged_in_unused_checkouts(project):
    """The two setups wait for each other. A check leaves a file that would fail the next."""
    project.commit({".gitignore": "dropping\n"})
    setup = project.notes / "setup"
    setup.write_text(
        f"""cd {project.notes}; touch number-$TURNING_CHECKOUT; n=0
        until [ -e number-1 -a -e number-2 ]; do [ $((n+=1)) -lt 999 ] || exit 1; sleep 0.05; done"""
    )
    check = project.notes / "check"
    check.write_text(
        f"""case $PWD in *-judge/*) ;; *) exit 0;; esac
        echo $(ls) >> {project.notes}/judged; test ! -e dropping && touch dropping"""
    )
    tasks = (f"## {n}\n- check: sh {check}\n\nDO{{echo $TURNING_CHECKOUT > {n}}}\n" for n in "ab")
    write_plan(project, "".join(tasks), front=f"setup: sh {setup}\n")
    work(project, "--jobs", "2")
    assert [project.git("show", f"tasks/plan:{name}") for name in "ab"] == ["1", "2"]
    judged = sorted((project.notes / "judged").read_text().splitlines())
    assert judged == ["a app.txt", "a app.txt b", "app.txt b"]
    assert "judge" not in project.git("worktree", "list").replace(str(project.path.parent), "")


def test_work_that_fails_on_the_merged_code_is_mended_once_or_kept_off_the_branch(project):
    tasks = """
## first
DO{touch first; echo first > app.txt}

## mended
DO{await landed first; touch clash}
MEND{mv clash mended}

## stubborn
DO{await landed first; touch clash}

## resolved
DO{await landed first; echo resolved > app.txt}
RESOLVE{echo both > app.txt}

## unresolved
DO{await landed first; echo unresolved > app.txt}
"""
    write_plan(project, tasks)
    flags = ("--jobs", "5", "--check", "test ! -e first -o ! -e clash")
    found = work(project, *flags, expect=1)
    assert [n for n in found if found[n]["status"] == "failed"] == ["stubborn", "unresolved"]
    assert "after the merge" in found["stubborn"]["reason"]
    assert "conflict markers are left in the code (app.txt" in found["unresolved"]["reason"]
    assert files(project) == ["app.txt", "first", "mended"]
    assert project.git("show", "tasks/plan:app.txt") == "both"
    assert "clash" in project.code("plan-stubborn")
    assert not project.events("attempt_recorded", "plan-stubborn")[0]["notes"]
    assert [call for call in calls(project) if "DO" not in call] == [
        "plan-mended MEND",
        "plan-resolved RESOLVE",
        "plan-stubborn MEND",
        *["plan-unresolved RESOLVE"] * 3,
    ]
    assert work(project, *flags, expect=1) == found and not calls(project)


def test_only_the_user_approves_and_their_approvals_and_revisions_are_followed(project):
    project.commit({"test_old.py": "def test_a():\n    assert 1\n    assert 2\n"})
    tasks = "## doubted\nDO{sed -i /2/d test_old.py}\n## other\nDO{touch other}\n"
    write_plan(project, tasks + "## next\n- after: doubted\n\nDO{touch next}\n")
    done = project.turning("tasks", "plan.md", expect=3, cause="turning approve plan-doubted")
    assert "test_old.py" in done.out and files(project) == ["app.txt", "other", "test_old.py"]

    project.turning("approve", "plan-doubted")
    project.turning("revise", "DO{touch more}", "--run", "plan-other")
    calls(project)
    work(project)
    assert calls(project) == ["plan-next DO"] and {"more", "next"} < set(files(project))
    assert project.git("rev-list", "--count", "main..tasks/plan") == "4"
    assert len(project.events("ruling", "plan-doubted")) == 1


def test_a_corrected_check_keeps_the_work_and_a_refused_landing_is_no_success(project):
    write_plan(project, "## a\n- check: test -e typo\n\nDO{touch a}\n")
    work(project, expect=1)
    write_plan(project, "## a\n- check: test -e a\n\nDO{touch a}\n")
    project.install_hook("pre-commit", "echo not today; exit 1")
    task = work(project, expect=1)["a"]
    assert task["status"] == "failed" and "not today" in task["reason"]
    (project.path / ".git/hooks/pre-commit").unlink()
    work(project)
    assert calls(project) == ["plan-a DO"] and len(project.events("gate_amended", "plan-a")) == 1


def test_a_checklist_is_taken_in_order_in_the_sandbox_into_a_branch_that_exists(project):
    project.git("switch", "-qc", "night")
    project.commit({"theirs": ""})
    boxes = "- [x] DO{touch no}\n- [ ] DO{touch one}\n- [ ] DO{cp one two}\n"
    write_plan(project, boxes, "into: night\nsandbox: yes\njobs: 2\n")
    project.turning("tasks", "plan.md", expect=1, cause="night is checked out")
    project.git("switch", "-q", "main")
    tasks = work(project)
    assert files(project, "night") == ["app.txt", "one", "theirs", "two"]
    [started] = project.events("run_started", tasks["do-cp-one-two"]["run"])
    assert started["definition"]["sandbox"] is not None


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_tasks_that_were_cut_off_are_taken_up_once(project, number):
    hang = 'touch {0} "$NOTES/{0}"; await test -e "$NOTES/released"'
    write_plan(project, "".join(f"## {n}\nDO{{{hang.format(n)}}}\n" for n in "ab"))
    process = project.spawn("tasks", "plan.md", "--jobs", "2")
    project.wait_for(lambda: all((project.notes / name).exists() for name in "ab"))
    project.turning("tasks", "plan.md", expect=4, cause="another `turning tasks` is at work")
    assert statuses(work(project, "--dry-run")) == {"a": "running", "b": "running"}
    process.send_signal(number)
    assert process.wait(timeout=60) == (130 if number == signal.SIGINT else -number)
    if number == signal.SIGINT:
        assert (project.notes / "output").read_text().count("  interrupted  ") == 2
        assert project.events("attempt_interrupted", "plan-b")
    project.release()
    assert {task["run"] for task in work(project).values()} == {"plan-a", "plan-b"}
    assert calls(project) == ["plan-a DO"] * 2 + ["plan-b DO"] * 2


def test_one_budget_is_shared_and_what_a_task_leaves_goes_to_the_others(project):
    """Each of the model's turns uses 110 tokens."""
    task = '## {0}\n- team: t("GOAL", {1}doer)\n\nDO{{touch {0}}}\n'
    tasks = task.format("dear", "local, " * 3) + task.format("free", "")
    with MockModel() as model:
        project.settings["agents"]["local"] = {"use": "openai/m", "base_url": f"{model.url}/v1"}
        write_plan(project, tasks, "max-tokens: 400\njobs: 2\n")
        assert work(project)["dear"]["tokens"] == 330
        assert (
            project.events("run_started", "plan-dear")[0]["definition"]["budget"]["tokens"] == 200
        )

        more = task.format("more", "local, local, ") + "## last\nDO{touch last}\n"
        write_plan(project, tasks + more, "max-tokens: 400\n")
        done = project.turning("tasks", "plan.md", expect=3, cause="Raise --max-tokens")
        assert "spent 440 tokens" in done.out and "plan-last" not in project.git("branch")
        assert work(project, "--max-tokens", "1000")["more"]["tokens"] == 220


def test_a_task_whose_run_cannot_be_read_is_neither_repeated_nor_counted(project):
    write_plan(project, "## a\nDO{touch bad}\n## b\n- after: a\n\nDO{touch b}\n")
    project.git("branch", "turning/plan-a/log")
    tasks = work(project, expect=1)
    assert statuses(tasks) == {"a": "failed", "b": "blocked"} and not calls(project)
    assert "plan-a cannot be read" in tasks["a"]["reason"]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("after: b", "line 7: the tasks wait for each other: b after b"),
        ("team: t(", "line 6: in 'b', "),
        ("team: thorouhg", "did you mean 'thorough'?"),
        ("agent: nobody", "line 6: in 'b', "),
        ("max-usd: lots", "line 7: `max-usd`: 'lots' is not a valid"),
        ("prove: maybe", "line 7: `prove` is 'maybe'"),
        ("check:", "line 7: `check` has no value"),
        ("setup: a\n- setup: b", "line 8: `setup` takes one value"),
        ("into: main", "line 7: 'into' is not a setting here"),
    ],
)
def test_a_fault_in_any_task_is_refused_before_the_first_starts(project, setting, cause):
    write_plan(project, f"## a\n## b\n- {setting}\n\nDo it\n".replace("## a", "## Do a"))
    project.turning("tasks", "plan.md", expect=2, cause=cause)
    assert project.git("branch", "--list") == "* main"


def test_a_task_with_its_own_check_cannot_break_the_plans(project):
    own = "## {0}\n- check: test -e {0}\n\nDO{{touch {0}}}\n\n"
    write_plan(project, own.format("bad") + own.format("good"))
    tasks = work(project, expect=1)
    assert statuses(tasks) == {"bad": "failed", "good": "landed"}
    assert "test ! -e bad" in tasks["bad"]["reason"] and files(project) == ["app.txt", "good"]
