import json

QUEST = """\
---
items: items.csv
id: n
agent: echo
export: out.csv
---
# Task
Repeat {{ item.word }}

# Gate
## quoted
- field: word
- quoted-from: word
"""


def items(numbers):
    return "n,word\n" + "".join(f"{n},w{n}\n" for n in numbers)


def test_a_team_completes_and_is_landed_from_another_clone(fleet):
    user = fleet.user
    user.agent("planner", "echo plan > plan.md; send a.md Plan 'artifacts: plan.md'")
    workers = [fleet.worker("a"), fleet.worker("b")]
    before = [machine.checkout_state() for machine in (user, *workers)]
    done = user.run("planner, fixer", *fleet.flags, "--json")
    assert (done.json["status"], done.json["worktree"]) == ("completed", None)
    assert "run claimed by" in done.err and "turn 2/2 root/02 fixer" in done.err
    kinds = [event["type"] for event in fleet.events()]
    assert (kinds[:3], kinds[-1]) == (["run_started", "run_queued", "run_claimed"], "run_completed")
    assert user.events() == fleet.events()
    assert user.git("show", "turning/r/work:app.txt") == "fixed"
    assert [machine.checkout_state() for machine in (user, *workers)] == before

    other = fleet.clone()
    other.assert_sound()
    user.run("fixer", *fleet.flags, expect=2, cause="already a run named")
    other.turning("land", expect=2, cause="--trust")
    other.turning("resume", "--trust")
    other.turning("land")
    assert (other.path / "app.txt").read_text() == "fixed\n"
    assert user.status()["landed"] == other.git("rev-parse", "HEAD")

    # A fork has the fleet's events, and is this clone's own all the same.
    user.turning("fork", "r", "--at", "1", "--name", "mine")
    assert user.turning("resume", "mine", "--json").json["status"] == "completed"
    assert "mine" not in fleet.on_remote.git("for-each-ref")
    user.assert_sound("mine")
    fleet.assert_sound()


def test_four_shards_export_every_item_once_and_in_order(fleet):
    user = fleet.user
    answer = """echo "$TURNING_ITEM" >> "$NOTES/asked"; echo "{\\"word\\": \\"w$TURNING_ITEM\\"}"; exit"""
    user.agent("echo", answer)
    user.write({"q.md": QUEST, "items.csv": items(range(10))})
    user.turning("scan", "q.md", "--shards", "11", *fleet.flags, expect=2, cause="cannot fill")
    scanned = user.turning("scan", "q.md", "--shards", "4", *fleet.flags, "--json")
    assert (scanned.json["added"], scanned.json["status"]) == (10, "running")
    assert "no export file" in scanned.err
    fleet.worker("a"), fleet.worker("b", "--runs", "2")
    other = fleet.clone()
    waited = other.turning("wait", "q", "--json").json
    assert (waited["status"], waited["items"]["PASS"]) == ("completed", 10)
    assert [shard["turns_total"] for shard in waited["shards"]] == [3, 3, 2, 2]

    user.write({"items.csv": items(range(13))})
    user.turning("scan", "q.md", "--shards", "2", *fleet.flags, expect=2, cause="4 shards")
    user.turning("scan", "q.md", expect=2, cause="sharded")
    assert user.turning("scan", "q.md", *fleet.flags, "--json").json["added"] == 3
    assert "13 passed" in other.turning("wait").out
    rows = [json.loads(line) for line in other.turning("export").out.splitlines()]
    assert [(row["id"], row["result"]["word"]) for row in rows] == [
        (f"{n}", f"w{n}") for n in range(13)
    ]
    assert sorted(map(int, (user.notes / "asked").read_text().split())) == list(range(13))
    assert other.turning("cancel", "q").out.count("has completed") == 4
    other.turning("land", "q", expect=2, cause="q.1-of-4")
    fleet.assert_sound("q")


def test_a_worker_outside_any_checkout_clones_the_remote(fleet):
    machine = fleet.clone()
    nowhere = machine.at(machine.home)
    worker = nowhere.spawn("worker", *fleet.flags)
    fleet.user.run("fixer", *fleet.flags)
    nowhere.turning("worker", *fleet.flags, expect=4, cause="already has a worker")
    worker.terminate()
    assert worker.wait(timeout=60) == 130
    assert "the worker has stopped" in fleet.output()
    assert "cloning" in fleet.output() and "Traceback" not in fleet.output()


def test_a_run_that_no_worker_can_take_up_halts_with_the_cause(fleet):
    fleet.set_patience(2)
    machine = fleet.clone()
    machine.write({".config/turning/config.yaml": "worktrees: inside"}, under=machine.home)
    machine.spawn("worker", *fleet.flags)
    halted = fleet.user.run("fixer", *fleet.flags, expect=4, cause="cannot go on")
    assert "cannot go on: worktrees would be made inside the repository" in halted.out
    (machine.home / ".config/turning/config.yaml").unlink()
    fleet.user.turning("resume", "--temporal", fleet.server.address)
    fleet.assert_sound()


def test_runs_that_come_back_to_a_worker_keep_to_its_limit(fleet):
    user, names = fleet.user, ("one", "two")
    user.agent("slow", '[ $TURNING_TURN = 2 ] && echo yes > "$NOTES/begun" && hang')
    fleet.worker("a")
    for name in names:
        run = ("run", 't("Wait", slow)', "--name", name, "--json")
        assert (
            user.turning(*run, *fleet.flags, expect=3, cause="needs_review").json["status"]
            == "needs_review"
        )
        user.turning("extend", name)
    user.turning("resume", "one", *fleet.flags, "--detach")
    fleet.await_note("begun")
    user.turning("resume", "two", *fleet.flags, "--detach")
    user.wait_for(
        lambda: "two: waiting" in fleet.output() or fleet.events("run_claimed", "two")[1:]
    )
    assert len(fleet.events("run_claimed", "two")) == 1
    user.release()
    for name in names:
        waited = user.turning("wait", name, "--json", expect=3, cause="needs_review").json
        assert (waited["status"], waited["turns_done"]) == ("needs_review", 2)


def test_a_shard_that_had_stopped_goes_to_any_free_worker(fleet):
    user = fleet.user
    answer = """[ $TURNING_ITEM -lt 2 ] || { echo yes > "$NOTES/on-$MACHINE"; hang; }
echo "{\\"word\\": \\"w$TURNING_ITEM\\"}"; exit"""
    user.agent("echo", answer)
    fleet.worker("a")
    user.write({"q.md": QUEST, "items.csv": items(range(2))})
    user.turning("scan", "q.md", "--shards", "2", *fleet.flags)
    user.turning("wait", "q")
    fleet.worker("b")
    user.write({"items.csv": items(range(4))})
    user.turning("scan", "q.md", *fleet.flags)
    fleet.await_note("on-a"), fleet.await_note("on-b")
    user.release()
    assert "4 passed" in user.turning("wait", "q").out
