"""Several items of a quest at once."""

import signal

import pytest

from tests.support.programs import MockModel

QUEST = """\
---
items: items.csv
id: id
agent: worker
export: out.csv
{front}
---
# Task
Repeat {{{{ item.word }}}}

# Gate
## repeats
- field: word
- quoted-from: word
- escalate: {escalate}
{rules}
"""
ANSWER = """printf '{"word": "w%s"}\\n' "$TURNING_ITEM"; exit\n"""
# No item gets past this until three are in it together.
MEET = (
    'touch "$NOTES/here-$TURNING_ITEM"; '
    'await "$NOTES/here-1"; await "$NOTES/here-2"; await "$NOTES/here-3"\n'
)


def scan(project, count, *flags, front="", rules="", name="r"):
    escalate = "yes" if "escalate_to" in front else "no"
    items = "id,word\n" + "".join(f"{n},w{n}\n" for n in range(1, count + 1))
    quest = QUEST.format(front=front, rules=rules, escalate=escalate)
    project.write({"r.md": quest.replace("out.csv", f"{name}.csv"), "items.csv": items})
    project.turning("scan", "r.md", "--name", name, *flags)


def most_in_flight(events):
    now = most = 0
    for event in events:
        now += (event["type"] == "attempt_started") - (event["type"] == "attempt_recorded")
        most = max(most, now)
    return most


def checkouts(project):
    return len(project.git("worktree", "list").splitlines()) - 1


@pytest.mark.main_path
def test_prompts_and_export_are_what_they_would_be_alone(project):
    project.agent(
        "worker",
        f"""{MEET}case $TURNING_ITEM.$TURNING_ATTEMPT in
        2.1|5.*) echo '{{"word": "wrong"}}'; exit;;
        4.1) exit 1;;
        esac\n{ANSWER}""",
    )
    project.agent("senior", f"[ $TURNING_ITEM = 5 ] || {{ {ANSWER} }}")
    outcomes = []
    for name, jobs in (("r", 3), ("alone", 1)):
        scan(project, 7, front="escalate_to: senior", name=name)
        project.turning("loop", name, "--jobs", jobs, expect=1, cause="gave up")
        prompts = {path.name: path.read_text() for path in project.notes.glob("prompt-*")}
        for path in project.notes.glob("prompt-*"):
            path.unlink()
        export = project.turning("export", name, "--csv").out
        assert (project.path / f"{name}.csv").read_bytes().decode() == export
        attempts = project.events("attempt_recorded", name)
        verdicts = sorted((e["turn"], e["attempt"], e["address"], e["verdict"]) for e in attempts)
        outcomes.append((export, prompts, verdicts))
        assert most_in_flight(project.events(run=name)) == jobs
        project.assert_sound(name)
    assert outcomes[0] == outcomes[1]
    assert len(outcomes[0][1]) == 11
    assert checkouts(project) == 2


def test_no_item_sees_the_files_of_another(project):
    project.commit({".gitignore": "built\n"})
    project.agent(
        "worker",
        f"""[ -e built ] && [ ! -e scratch ] && [ ! -e dropping ] || exit 1
        [ -e "$TURNING_RUN_DIR/events.jsonl" ] || exit 1
        echo $TURNING_ITEM > scratch; git add scratch; git commit -qm Mine
        {MEET}[ "$(cat scratch)" = $TURNING_ITEM ] || exit 1\n{ANSWER}""",
    )
    rule = "\n## alone\n- run: `test ! -e scratch && test ! -e dropping && touch dropping`"
    scan(project, 6, "--setup", "touch built", rules=rule)
    project.turning("loop", "--jobs", 3)
    attempts = project.events("attempt_recorded")
    assert [(e["verdict"], e["set_aside"]) for e in attempts] == [("PASS", ["scratch"])] * 6
    assert project.code() == [".gitignore", "app.txt"]
    project.assert_sound()


def test_a_message_belongs_to_the_item_that_sent_it(project):
    project.agent(
        "worker",
        f"""{MEET}echo $TURNING_ITEM > note.txt; send m.md Same 'artifacts: [note.txt]'
        await "$TURNING_OUTBOX/m.md.accepted"\n{ANSWER}""",
    )
    scan(project, 3)
    project.turning("loop", "--jobs", 3)
    messages = project.events("message")
    assert sorted(message["turn"] for message in messages) == [1, 2, 3]
    assert not any(message.get("out_of_turn") for message in messages)
    for message in messages:
        version = f"note.txt@v{message['artifacts'][0]['version']}"
        assert project.turning("artifacts", version).out == f"{message['turn']}\n"


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_after_a_crash_only_unrecorded_attempts_run_again(project, number):
    project.agent(
        "worker",
        f"""echo $TURNING_ITEM >> "$NOTES/calls"
        case $TURNING_ITEM in 2|5|7) touch "$NOTES/at-$TURNING_ITEM"; hang;; esac\n{ANSWER}""",
    )
    scan(project, 9)
    loop = project.spawn("loop", "--jobs", "3")
    project.wait_for(lambda: len(list(project.notes.glob("at-*"))) == 3)
    loop.send_signal(number)
    assert loop.wait(timeout=60) in (-signal.SIGKILL, 130)
    project.release()
    project.turning("loop", "--jobs", 2)
    calls = sorted(map(int, (project.notes / "calls").read_text().split()))
    assert calls == sorted([*range(1, 10), 2, 5, 7])
    assert sorted(e["turn"] for e in project.events("attempt_interrupted")) == [2, 5, 7]
    assert project.status()["items"]["PASS"] == 9
    assert checkouts(project) == 1
    project.assert_sound()


def test_remove_deletes_what_a_crash_left(project):
    project.agent("worker", f"{MEET}hang")
    scan(project, 3)
    loop = project.spawn("loop", "--jobs", "3")
    project.wait_for((project.notes / "hanging").exists)
    loop.kill()
    loop.wait()
    assert checkouts(project) == 3
    project.turning("remove", "r")
    assert checkouts(project) == 0
    assert list((project.home / ".local/share/turning").iterdir()) == []


@pytest.mark.parametrize(
    ("order", "recorded", "code", "cause"),
    [("pause", 3, 3, "paused"), ("cancel", 0, 1, "r: cancelled")],
)
def test_pause_lets_the_attempts_end_and_cancel_does_not(project, order, recorded, code, cause):
    project.agent("worker", f"{MEET}hang\n{ANSWER}")
    scan(project, 6)
    project.turning("loop", "--jobs", 3, "--detach")
    project.wait_for((project.notes / "hanging").exists)
    project.turning(order)
    project.release()
    project.turning("wait", expect=code, cause=cause)
    assert len(project.events("attempt_started")) == 3
    assert len(project.events("attempt_recorded")) == recorded
    assert checkouts(project) == 1


@pytest.mark.parametrize("how", ["pause", "interrupt"])
def test_the_export_is_in_order_however_the_loop_stops(project, how):
    project.agent(
        "worker",
        f"""case $TURNING_ITEM in
        1) await "$NOTES/at-3";;
        3|4) touch "$NOTES/at-$TURNING_ITEM"; hang;;
        esac\n{ANSWER}""",
    )
    scan(project, 6)
    loop = project.spawn("loop", "--jobs", "2")
    project.wait_for((project.notes / "at-4").exists)
    assert [e["turn"] for e in project.events("attempt_recorded")] == [2, 1]
    project.turning("show", 9, expect=2, cause="from 1 to 2")
    if how == "pause":
        project.turning("pause")
        project.release()
    else:
        loop.send_signal(signal.SIGINT)
    assert loop.wait(timeout=60) == (3 if how == "pause" else 130)
    assert how != "pause" or project.status()["reason"] == "paused"
    assert (project.path / "r.csv").read_bytes().decode() == project.turning("export", "--csv").out


def test_status_and_watch_tell_the_jobs_apart(project):
    project.configure(limits={"backoff_seconds": 600})
    project.agent(
        "worker",
        f"""{MEET}[ $TURNING_ITEM = 1 ] && exit 1
        await "$NOTES/talk"; echo "on w$TURNING_ITEM" >&2; hang""",
    )
    scan(project, 3)
    project.spawn("loop", "--jobs", "3")
    project.wait_for(lambda: project.status()["wait"])
    (project.notes / "talk").touch()
    project.spawn("watch")
    lines, output = ("| item 2: on w2", "| item 3: on w3"), project.notes / "output"
    project.wait_for(lambda: all(line in output.read_text() for line in lines))
    assert "at work  items 2, 3\n  now      backing off" in project.turning("status").out


def test_one_items_back_off_still_shows_when_the_others_go_on(project):
    project.configure(limits={"backoff_seconds": 600})
    project.agent(
        "worker",
        f"""[ $TURNING_ITEM = 1 ] && exit 1
        await "$NOTES/go"; [ $TURNING_ITEM = 3 ] && hang\n{ANSWER}""",
    )
    scan(project, 3)
    project.spawn("loop", "--jobs", "2")
    wait = project.wait_for(lambda: project.status()["wait"])
    (project.notes / "go").touch()
    project.wait_for((project.notes / "hanging").exists)
    assert wait.endswith("(item 1)") and project.status()["wait"] == wait


def test_a_low_soft_limit_on_open_files_is_raised(project):
    project.agent("worker", f'touch "$NOTES/here-$TURNING_ITEM"; await "$NOTES/here-10"\n{ANSWER}')
    scan(project, 10)
    done = project.sh("ulimit -Sn 48; turning loop --jobs 10")
    assert done.code == 0, done.text
    assert most_in_flight(project.events()) == 10


def test_a_halt_is_recorded_once_and_last(project):
    project.configure(limits={"breaker": 2})
    project.agent("worker", f"{MEET}exit 1")
    scan(project, 6)
    project.turning("loop", "--jobs", 3, expect=4, cause="2 errors in a row")
    assert project.events("run_halted") == project.events()[-1:]
    assert project.events()[-1]["detail"].startswith("2 errors in a row")
    assert {e["turn"] for e in project.events("attempt_started")} == {1, 2, 3}


def test_one_error_in_each_job_does_not_trip_the_breaker(project):
    project.configure(limits={"breaker": 2})
    project.agent("worker", f"{MEET}[ $TURNING_ATTEMPT = 1 ] && exit 1\n{ANSWER}")
    scan(project, 3)
    project.turning("loop", "--jobs", 3)
    assert len(project.events("attempt_recorded")) == 6


def test_a_spent_budget_lets_no_more_begin(project):
    project.agent("worker", f"{MEET}sleep 0.1\n{ANSWER}")
    scan(project, 6)
    project.turning("loop", "--jobs", 3, "--max-minutes", 0.001, expect=4, cause="--max-minutes")
    assert len(project.events("attempt_recorded")) == 3
    assert project.events()[-1]["reason"] == "budget"


def test_a_rate_limit_holds_back_every_job(project):
    script = {
        "Repeat w1\n": [{"status": 429, "retry_after": 3600}],
        "Repeat w2\n": [{"status": 429, "retry_after": 1, "delay": 0.5}],
        "Repeat w": [{"text": "{}", "delay": 0.5}],
    }
    with MockModel(script) as model:
        project.configure(agents={"worker": {"use": "openai/m", "base_url": f"{model.url}/v1"}})
        scan(project, 50)
        loop = project.spawn("loop", "--jobs", "3")
        project.wait_for(lambda: "rate limited" in (project.notes / "output").read_text())
        project.wait_for(
            lambda: (
                len(project.events("attempt_recorded")) == len(project.events("attempt_started"))
            )
        )
        project.wait_for(lambda: (project.notes / "output").read_text().count("rate limited") == 2)
        assert int(project.status()["wait"].split()[3]) > 3000
        project.turning("pause")
        assert (loop.wait(timeout=60), project.status()["reason"]) == (3, "paused")
    events = project.events()
    limited = next(n for n, event in enumerate(events) if event.get("verdict") == "ERROR")
    assert "attempt_started" not in {event["type"] for event in events[limited:]}


def test_a_model_without_tools_needs_no_checkouts(project):
    script = {f"Repeat w{n}": [{"text": f'{{"word": "w{n}"}}'}] for n in range(1, 7)}
    with MockModel(script) as model:
        project.configure(agents={"worker": {"use": "openai/m", "base_url": f"{model.url}/v1"}})
        scan(project, 6, "--setup", 'echo . >> "$NOTES/setups"')
        project.turning("loop", "--jobs", 4)
    assert most_in_flight(project.events()) == 4
    assert (project.notes / "setups").read_text() == ".\n"


def test_a_job_whose_setup_fails_is_done_without(project):
    project.agent("worker", ANSWER)
    scan(project, 3, "--setup", 'mkdir "$NOTES/only-once"')
    assert "going on with 1 of 3 jobs" in project.turning("loop", "--jobs", 3).err
    assert checkouts(project) == 1


def test_an_edit_by_hand_outlives_an_item_that_fails(project):
    project.agent("worker", "echo '{}'; exit")
    scan(project, 1)
    project.turning("submit", stdin="{}", expect=1, cause="root cause = repeats")
    project.write({"mine.txt": "mine"}, project.worktree())
    project.turning("loop", expect=1, cause="gave up")
    assert "mine.txt" in project.code()


def test_jobs_are_refused_where_order_matters(project):
    project.agent("worker")
    scan(project, 2)
    for jobs in (0, 129):
        project.turning("loop", "--jobs", jobs, expect=2, cause="1 to 128")
    project.turning("start", 't("Go", worker)', "--name", "team")
    project.turning("loop", "team", "--jobs", 2, "--detach", expect=2, cause="for quests")
    assert not project.events("attempt_started")
