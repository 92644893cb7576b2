"""Members of `p(...)` at work side by side, and their join."""

import json
import re
import signal
from io import StringIO
from pathlib import Path

import pytest
from rich.console import Console

from tests.support.programs import MockModel
from tests.support.project import Project
from turning_git.cli.watch.frame import frame
from turning_git.modes.registry import mode_of
from turning_git.record.events import decode
from turning_git.record.fold import apply, begin

FIX = "echo fixed > app.txt"


def after_turn(turn):
    """Waits until that turn is in the record."""
    recorded = f"git log --format=%s turning/r/log | grep -q '^turn {turn}/[^:]*: '"
    return f"n=0; until {recorded} || [ $n -gt 1500 ]; do sleep 0.03; n=$((n+1)); done\n"


def two_rounds(project, *, slow):
    """`slow` finishes last in both rounds. Each member reports all that it can see."""
    for name, other_turn in (("api", "$((TURNING_TURN + 1))"), ("ui", "$((TURNING_TURN - 1))")):
        wait = after_turn(f"'{other_turn}'") if name == slow else ""
        script = f"""{wait}
            cat *.txt > "$NOTES/files-$TURNING_TURN"
            grep -rh 'Word from\\|took turn' "$TURNING_RUN_DIR" > "$NOTES/record-$TURNING_TURN"
            echo "$PWD $TURNING_SESSION $TURNING_CHECKOUT $(git status --short)" >> "$NOTES/{name}"
            echo "{name} $TURNING_TURN" >> {name}.txt; {FIX}
            mkdir -p "$TURNING_OUTBOX/artifacts"; echo {name} | drop artifacts/plan.md
            send $TURNING_TURN.md "Word from {name} in $TURNING_TURN"
        """
        project.agent(name, script, resumes=True)
    project.agent("critic", access="read", resumes=True)
    project.run("2, p(api, ui), critic")
    base = project.status()["base"]
    return [project.prompt(turn).replace(base, "BASE") for turn in range(1, 7)]


def test_members_see_nothing_of_each_other_until_the_join_whoever_is_first(project, tmp_path):
    prompts = two_rounds(project, slow="api")
    other = Project(tmp_path / "other").init()
    assert two_rounds(other, slow="ui") == prompts
    trees = {each.git("rev-parse", "turning/r/work^{tree}") for each in (project, other)}
    assert len(trees) == 1
    assert [turn for turn, _, _ in project.verdicts()] == [2, 1, 3, 5, 4, 6]

    def note(name):
        return (project.notes / name).read_text()

    assert (note("files-1"), note("record-1")) == ("broken\n", "")
    assert note("files-4") == "api 1\nfixed\nui 2\n"
    assert "Word from ui in 2" in note("record-4")
    assert "Word from ui in 5" not in note("record-4")
    told = re.findall(r"Word from \w+ in \d|^> \w+ took turn \d", prompts[5], re.MULTILINE)
    assert told == [
        "Word from api in 4",
        "> api took turn 4",
        "Word from ui in 5",
        "> ui took turn 5",
    ]
    assert prompts[3].count("Word from ui in 2") == 1
    assert "Word from api" not in prompts[3]
    assert "+ui 2" in prompts[3]
    assert "+api 1" not in prompts[3]
    places = [set(note(name).splitlines()) for name in ("api", "ui")]
    assert [[line.split()[2:] for line in each] for each in places] == [[["2"]], [["3"]]]
    assert project.git("log", "--format=%s", "main..turning/r/work").count("joined") == 2
    assert project.git("rev-list", "--count", "main..turning/r/work") == "2"
    project.assert_sound()

    project.turning("fork", "r", "--at", "4", "--name", "f")
    assert [e["turn"] for e in project.events("attempt_recorded", "f")] == [2, 1, 3, 4]
    assert "Word from api in 4" not in project.turning("next", "f").out
    project.turning("verify", "f")
    project.turning("remove", "r")
    assert not list(project.home.glob(".local/share/turning/*/r"))


def conflicting(project, resolution):
    project.agent("first", "echo fixed first > app.txt; echo 'Commit message: Fix the app'; exit")
    project.agent(
        "second",
        f"if grep -q '^<<<<<<<' app.txt; then {resolution}; "
        "else echo fixed second > app.txt; echo second > second.txt; fi",
    )
    project.agent("third", "echo third > third.txt; echo 'Commit message: Add a third'; exit")


def assert_no_markers_on_any_branch(project):
    branches = project.git("rev-list", "--branches").split()
    assert project.sh(["git", "grep", "-l", "^<<<<<<<", *branches, "--", "app.txt"]).out == ""


def test_a_conflict_goes_back_to_the_later_member_before_the_one_join(project):
    conflicting(project, "echo fixed both > app.txt")
    project.agent("critic", access="read")
    project.run("p(first, second, third), critic")
    assert [(e["turn"], e["address"]) for e in project.events("attempt_started")][3:] == [
        (4, "root/01/02"),
        (5, "root/02"),
    ]
    assert "The work of root/01/01 first was merged" in project.prompt(4)
    assert "> fixed first" in project.prompt(4)
    assert len(project.events("joined")) == 1
    assert project.recorded("app.txt") == "fixed both\n"
    assert project.code() == ["app.txt", "second.txt", "third.txt"]
    assert_no_markers_on_any_branch(project)
    project.assert_sound()


def test_a_conflict_that_is_never_resolved_is_no_success_and_its_work_stays(project):
    conflicting(project, ":")
    cause = "the work of root/01/02 was left out, since it did not resolve its conflict in app.txt"
    project.run("p(first, second, third)", expect=3, cause=cause)
    assert project.verdicts()[3:] == [(4, "FAIL", "TODO")] * 2 + [(4, "FAIL", "DONE")]
    assert project.code() == ["app.txt", "third.txt"]
    assert "+fixed second" in project.turning("show", "2").out
    assert_no_markers_on_any_branch(project)
    project.turning("land")
    assert project.git("log", "-1", "--format=%B").startswith("Fix the app\n\nAdd a third\n\nMade")


def test_groups_inside_groups_keep_their_turns_through_a_conflict(project):
    conflicting(project, "echo fixed both > app.txt")
    project.agent("next", 'cp app.txt "$NOTES/seen-$TURNING_TURN"')
    project.run("p(t(p(first, second), next), t(third, next)), t(p(next, next)), next")
    taken = {e["turn"]: e["address"] for e in project.events("attempt_recorded")}
    assert [taken[turn] for turn in (4, 5, 6)] == [
        "root/01/01/02",
        "root/01/02/02",
        "root/01/01/01/02",
    ]
    seen = [(project.notes / f"seen-{turn}").read_text() for turn in (4, 5, 7, 9)]
    assert seen == ["fixed both\n", "broken\n", "fixed both\n", "fixed both\n"]
    assert "second took turn 6" in project.prompt(4)
    handoffs = [(m["from"], m["to"]) for m in project.events("message")]
    assert sorted(handoffs) == [
        (team, ["root"]) for team in ("root/01/01", "root/01/02", "root/02")
    ]
    assert "Add a third" in project.prompt(9)

    first, *rest = decode(project.turning("events").out.encode())
    state, console = begin(first, mode_of), Console(file=StringIO(), width=140, height=60)
    for event in rest:
        apply(state, event)
        console.print(frame(state, [], 140, 60))
    assert "p  root/01  at once, then merged" in console.file.getvalue()
    project.turning("web", "r", "--out", project.root / "run.html")
    assert "merged 2 members" in (project.root / "run.html").read_text()
    project.assert_sound()


@pytest.mark.parametrize("where", ["here", "in a clone of the log"])
def test_a_kill_repeats_only_the_attempts_under_way(project, where):
    project.agent("quick", "printf '\\0\\1' > quick.bin; chmod +x quick.bin; ln -s app.txt link")
    project.agent("slow", f"once slow && {{ echo half > half.txt; {after_turn(1)} hang; }}; {FIX}")
    project.start("p(quick, slow)")
    project.kill_mid_turn(signal.SIGKILL)
    kept = ["half.txt"]
    if where != "here":
        clone, kept = project.at(project.root / "clone"), []
        project.git("init", "-q", clone.path)
        clone.git("fetch", "-q", f"file://{project.path}", "turning/r/log:turning/r/log")
        project = clone
    project.turning("resume", "r", "--trust")
    assert [e["turn"] for e in project.events("attempt_started")] in ([1, 2, 2], [2, 1, 2])
    assert project.code() == sorted(["app.txt", "link", "quick.bin", *kept])
    project.assert_sound()


def test_the_user_reaches_all_members_at_once(project):
    project.agent("waits", 'touch "$NOTES/at-$TURNING_TURN"; await "$NOTES/said"')
    project.agent("hangs", 'touch "$NOTES/at-$TURNING_TURN"; echo half > half.txt; hang')
    project.start("p(t(waits, hangs), t(waits, hangs))")
    loop = project.spawn("resume")

    def reach(*turns):
        project.wait_for(lambda: all((project.notes / f"at-{turn}").exists() for turn in turns))

    reach(1, 2)
    assert "root/01/01/01 waits, root/01/02/01 waits" in project.turning("status").out
    project.turning("say", "Use tabs", "--kind", "steer")
    (project.notes / "said").touch()
    reach(3, 4)
    assert all("> Use tabs" in project.prompt(turn) for turn in (3, 4))
    project.turning("cancel")
    assert loop.wait(timeout=60) == 1
    assert sorted(e["turn"] for e in project.events("attempt_interrupted")) == [3, 4]
    assert project.code() == ["app.txt"]
    project.assert_sound()


def test_one_members_halt_or_blocker_wastes_no_other_turn(project):
    project.configure(limits={"breaker": 1})
    project.agent("crashes", f"once crashed && exit 9; {FIX}")
    project.agent("asks", "once asked && send q.md 'Which one?' 'kind: blocker' 'to: user'")
    project.agent("works", "echo $TURNING_TURN >> works.txt")
    members = "p(crashes, t(2, asks), t(2, works))"
    project.run(members, "--jobs", "1", expect=4, cause="root/01/01 crashes")
    assert sorted(turn for turn, _, state in project.verdicts() if state != "TODO") == [2, 3, 5]
    assert project.status()["open_requests"] == [{"id": "m2", "owner": "user", "kind": "blocker"}]
    project.turning("say", "That one", "--kind", "answer", "--reply-to", "m2")
    project.turning("resume")
    assert "That one" in project.prompt(4)
    assert project.recorded("works.txt") == "3\n5\n"
    kinds = [kind for kind in project.kinds() if kind.startswith("attempt")]
    assert kinds == ["attempt_started", "attempt_recorded"] * 6


def test_four_run_at_a_time_and_checks_can_be_made_to_queue(project):
    project.configure(serial_checks=True)
    enough = '[ $(ls "$NOTES" | grep -c ^in-) -ge 4 ] && touch "$NOTES/four"; await "$NOTES/four"'
    project.agent("w", f'touch "$NOTES/in-$TURNING_TURN"; {enough}; touch $TURNING_TURN.txt')
    alone = 'mkdir "$NOTES/port" && sleep 0.05 && rmdir "$NOTES/port"'
    project.run(
        "p(w, w, w, w, w)", "--check", f'echo $TURNING_CHECKOUT >> "$NOTES/numbers"; {alone}'
    )
    under_way = most = 0
    for kind in project.kinds():
        under_way += {"attempt_started": 1, "attempt_recorded": -1}.get(kind, 0)
        most = max(most, under_way)
    assert most == 4
    assert {e["acceptance"]["verdict"] for e in project.events("attempt_recorded")} == {"PASS"}
    assert set((project.notes / "numbers").read_text().split()) == set("123456")


def test_a_budget_stops_new_attempts_but_not_a_join(project):
    project.agent("w", f"{FIX}; touch $TURNING_TURN.txt")
    flags = ("--jobs", "1", "--max-minutes", "0.00001")
    project.run("p(w, w), w", *flags, expect=4, cause="the budget is spent")
    assert (project.status()["turns_done"], project.events("joined")) == (1, [])
    spent = sum(e["seconds"] for e in project.events("attempt_recorded")) / 60
    project.turning("resume", "--max-minutes", spent + 0.00001, expect=4, cause="budget is spent")
    assert (project.status()["turns_done"], project.code()) == (2, ["1.txt", "2.txt", "app.txt"])


def test_a_person_takes_members_turns_in_the_runs_worktree(project):
    project.agent("a")
    project.start("p(a, a)")
    before = project.events()
    assert "you are root/01/01 a" in project.turning("next").out
    assert project.events() == before
    outbox = ".turning/run/outbox/root/01/01"
    project.write({"one.txt": "1\n", f"{outbox}/1.md": "Hello there"}, under=project.worktree())
    project.turning("submit", stdin="Wrote one")
    assert not (project.worktree() / "one.txt").exists()
    assert [(m["body"], m["out_of_turn"]) for m in project.events("message")] == [
        ("Hello there", False)
    ]
    prompt = project.turning("next").out
    assert "you are root/01/02 a" in prompt
    assert "Wrote one" not in prompt
    assert "Hello there" not in prompt
    project.write({"app.txt": "fixed\n"}, under=project.worktree())
    assert project.turning("submit", "--json", stdin="Fixed it").json["status"] == "completed"
    assert project.code() == ["app.txt", "one.txt"]
    project.assert_sound()


def test_an_objection_inside_a_member_outlasts_the_merge(project):
    project.agent("builder", FIX)
    project.agent("other", "touch other.txt")
    project.agent("critic", "echo 'It leaks.'; echo 'Verdict: changes'; exit", access="read")
    project.run("p(t(builder, critic), other)", expect=3, cause="asked for changes to this code")


def test_a_team_with_a_group_stops_early_and_can_be_synced_and_revised(project):
    resolve = "grep -q '^<<<<<<<' app.txt && echo fixed and moved > app.txt && echo ok && exit"
    project.agent("a", f"{resolve}; grep -q fixed app.txt || {FIX}")
    project.agent("b", "cat app.txt >> b.txt")
    project.run("3, p(a, b)", "--until-pass")
    assert project.status()["turns_done"] == 2
    project.commit({"app.txt": "moved\n"})
    project.turning("sync")
    project.turning("revise", "Once more")
    assert all("Once more" in project.prompt(turn) for turn in (4, 5))
    assert project.recorded("b.txt") == "broken\nfixed and moved\n"
    project.assert_sound()


def test_a_sandboxed_member_cannot_write_in_anothers_workspace(project):
    project.agent("a", FIX)
    others = '"$PWD"/../../*-member2/r "$PWD"/../../repo-????????/r'
    trespass = f"for place in {others}; do test -d $place && echo there; touch $place/x && echo wrote; done"
    project.agent("b", f"{after_turn(1)} {trespass}; git status --short; touch b.txt")
    project.run("p(a, b)", "--sandbox")
    assert project.events("attempt_recorded")[1]["result"].split() == [
        "there",
        "there",
        "b",
        "took",
        "turn",
        "2",
    ]
    assert project.code() == ["app.txt", "b.txt"]


def test_a_members_changed_agent_settings_are_not_obeyed_and_are_doubted(project):
    project.agent("edits", f"mkdir .claude; echo '{{}}' > .claude/settings.json; {FIX}")
    project.agent("looks", "test -e .claude/settings.json && echo obeyed")
    project.run(
        "p(t(edits, looks), looks), p(looks, looks)", expect=3, cause=".claude/settings.json"
    )
    assert not any("obeyed" in e["result"] for e in project.events("attempt_recorded"))
    assert ".claude/settings.json" in project.code()


def test_the_explorers_of_a_converge_each_take_a_premise_at_once(project):
    evidence = '[{"path": "app.txt", "line": 1, "quote": "broken"}]'
    premise = "P$(echo $TURNING_ADDRESS | tail -c 2)"
    report = f"""printf '{{"body": "So", "data": {{"premise": "%s", "evidence": {evidence}}}}}'"""
    entries = [
        {"id": f"P{n}", "premise": f"Fact {n}", "status": "partial", "messages": [f"m{n}"]}
        for n in (1, 2)
    ]
    ledger = json.dumps({"body": "Yes", "data": {"ledger": entries}})
    project.agent(
        "a",
        f"if [ $TURNING_ADDRESS = root/02 ]; then echo '{ledger}' | drop $TURNING_TURN.json; "
        f'else touch "$NOTES/at-$TURNING_TURN"; await "$NOTES/at-2"; '
        f"{report} {premise} | drop $TURNING_TURN.json; fi",
    )
    flags = ("--mode", "converge", "--rounds", "2", "--agent", "a", "--name", "r")
    done = project.turning("review", "Is it broken?", *flags)
    assert "p(a:explorer, a:explorer), a:editor)" in done.err
    assert {verdict for _, verdict, _ in project.verdicts()} == {"PASS"}
    assert "test number 2 on that list" in project.prompt(2)
    for turn, due in ((4, "P1: Fact 1"), (5, "P2: Fact 2")):
        assert re.search(rf"Test this premise.*\n+> {due}\n", project.prompt(turn))


def test_a_rate_limited_member_waits_alone_and_gives_up_its_place(project):
    project.agent("works", FIX)
    with MockModel({"": [{"status": 429, "retry_after": 3600}]}) as model:
        limited = {"use": "openai/m", "base_url": f"{model.url}/v1"}
        project.configure(agents=project.settings["agents"] | {"limited": limited})
        project.start("p(t(works, limited), t(4, works))", "--jobs", "1")
        loop = project.spawn("resume")
        project.wait_for(lambda: len(project.verdicts()) == 6)
        project.turning("pause")
        assert loop.wait(timeout=60) == 3
    [failure] = [e["failure"] for e in project.events("attempt_recorded") if e["failure"]]
    assert failure["kind"] == "rate_limit"


def test_a_member_that_was_left_out_stays_a_doubt_whatever_it_does_later(project):
    project.agent("first", "echo fixed first > app.txt")
    project.agent("second", "once wrote && echo fixed second > app.txt; echo $TURNING_TURN > n.txt")
    project.run("2, p(first, second)", expect=3, cause="the work of root/01/02 was left out")
    assert "n.txt" in project.code()


def test_a_conflict_is_resolved_by_hand_in_the_members_workspace_and_nowhere_else(project):
    project.agent("first", "printf 'fixed first\\nkept\\n' > app.txt")
    project.run("p(first, human)", expect=3, cause="is for a person")
    project.write({"app.txt": "fixed by hand\n"}, under=project.worktree())
    project.turning("submit", stdin="Mine")
    place = Path(re.search(r"is in (\S+), so edit", project.turning("next").err)[1])
    project.write({"app.txt": "fixed by both\n"}, under=project.worktree())
    project.turning("submit", stdin="Resolved", expect=1, cause=str(place))
    project.git("checkout", "app.txt", cwd=project.worktree())
    (place / "app.txt").write_text("fixed by both\nkept\n")
    project.turning("submit", stdin="Resolved")
    assert project.recorded("app.txt") == "fixed by both\nkept\n"


def test_show_has_what_a_member_did_before_it_was_cut_off(project):
    project.agent("slow", "once begun && { echo fixed > app.txt; hang; }")
    project.start("p(slow, idle)")
    project.kill_mid_turn()
    project.turning("resume")
    assert "+fixed" in project.turning("show", "1", "--json").json["attempts"][0]["diff"]
