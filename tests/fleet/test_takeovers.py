import signal

import pytest

from tests.support.fleet import Fleet, Server
from tests.support.processes import is_alive

# Its second turn hangs, once, with an edit half made. Let go, it sends a message too.
STALLS = """
if [ $TURNING_TURN = 2 ] && once stalled; then
  echo half > half.txt; [ -e "$NOTES/freeze" ] && kill -STOP $PPID
  echo "$MACHINE $$" > "$NOTES/stalling"; hang
  send late.md 'From the past'; touch "$NOTES/finished"
fi
[ $TURNING_TURN = 3 ] && echo fixed > app.txt
"""


def stall(fleet):
    """Returns the worker that is in the middle of turn 2, the other, and the agent."""
    fleet.user.agent("slow", STALLS, resumes=True)
    workers = {name: fleet.worker(name) for name in "ab"}
    fleet.start("3, slow")
    name, pid = fleet.await_note("stalling").split()
    holder = workers.pop(name)
    # From its own log, since on a busy machine the run may change hands unasked at any point.
    holder.name = last_holder(holder)
    return holder, *workers.values(), int(pid)


def last_holder(log):
    return log.events("run_claimed")[-1]["worker"]


def assert_taken_over(fleet, holder):
    assert last_holder(fleet) != holder.name
    assert "another machine" in fleet.events("session_reconstructed")[0]["reason"]
    assert [event["turn"] for event in fleet.events("attempt_recorded")] == [1, 2, 3]
    fleet.assert_sound()


def test_a_killed_worker_is_replaced_and_its_agent_dies_with_it(fleet):
    fleet.set_patience(2)
    holder, _, agent = stall(fleet)
    holder.process.kill()
    fleet.user.wait_for(lambda: not is_alive(agent))
    fleet.user.turning("wait")
    assert "r: root/01 slow gets a recap of the run" in fleet.output()
    assert_taken_over(fleet, holder)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_stopped_worker_passes_on_the_work_that_it_cut_off(fleet, number):
    holder, _, agent = stall(fleet)
    holder.process.send_signal(number)
    assert holder.process.wait(timeout=60) == 130
    assert "the worker has stopped" in fleet.output()
    assert not is_alive(agent)
    fleet.user.turning("wait")
    assert fleet.on_remote.recorded("half.txt") == "half\n"
    assert_taken_over(fleet, holder)


def test_a_worker_that_wakes_after_the_takeover_gets_nothing_into_the_log(fleet):
    fleet.set_patience(2)
    # The agent freezes its own worker, before a busy machine can bring about an earlier takeover.
    (fleet.user.notes / "freeze").touch()
    user, (frozen, other, _) = fleet.user, stall(fleet)
    user.turning("wait")
    tip = fleet.on_remote.git("rev-parse", "turning/r/log")
    user.release()
    user.wait_for((user.notes / "finished").exists)
    asleep = len(fleet.output())
    frozen.process.send_signal(signal.SIGCONT)
    user.wait_for(lambda: "has been taken over" in fleet.output()[asleep:])
    assert fleet.on_remote.git("rev-parse", "turning/r/log") == tip
    assert_taken_over(fleet, frozen)

    # Nor later, when the run comes back to it.
    other.process.kill()
    user.turning("extend")
    user.turning("resume", *fleet.flags)
    assert last_holder(fleet) == frozen.name
    assert (fleet.on_remote.bodies(), fleet.on_remote.recorded("half.txt")) == ([], None)
    [kept] = frozen.home.glob(".local/share/turning/*/r.unrecorded-1/half.txt")
    assert str(kept.parent) in fleet.output()
    fleet.assert_sound()


def test_an_assignment_older_than_the_claim_is_refused(fleet):
    """As when a worker was frozen with one on its way."""
    fleet.user.agent("slow", 'echo yes > "$NOTES/begun"; hang; echo fixed > app.txt')
    fleet.worker("a")
    fleet.start("slow")
    fleet.await_note("begun")
    before = fleet.events()
    script = """
from pathlib import Path
from threading import Event
from turning_git.fleet.worker_job import Remote, Reporter, RunRefs, WorkerJob, work_on
from turning_git.store.repository import Repository
here = Repository.discover(Path.cwd())
work_on(RunRefs(here, "r"), Remote(here, "origin"), WorkerJob("2000-01-01T00:00:00.000000Z", Event()), Reporter())
"""
    assert (
        "Superseded: run 'r' has been taken over" in fleet.clone().sh(["python", "-c", script]).err
    )
    assert fleet.events() == before


@pytest.fixture
def own_server(tmp_path):
    server = Server(tmp_path / "temporal")
    yield server
    server.kill()


def test_the_run_goes_on_through_a_restart_of_the_server(project, own_server):
    fleet = Fleet(project, own_server)
    fleet.set_patience(3)
    stall(fleet)
    follower = project.spawn("resume", *fleet.flags)
    project.wait_for(lambda: "handed to the fleet" in fleet.output())
    own_server.kill()
    project.wait_for(lambda: "cannot reach Temporal" in fleet.output())
    fleet.clone().turning("say", "No server needed")
    own_server.start()
    project.wait_for(lambda: "answers again" in fleet.output())
    project.release()
    assert follower.wait(timeout=90) == 0
    assert [event["turn"] for event in fleet.events("attempt_recorded")] == [1, 2, 3]
    assert "No server needed" in fleet.on_remote.bodies()
    # The workers have found the new server.
    project.turning("extend")
    assert project.turning("resume", *fleet.flags, "--json").json["turns_done"] == 4
    fleet.assert_sound()


def test_by_default_a_worker_has_two_minutes_between_heartbeats(fleet):
    del fleet.user.env["TURNING_FLEET_PATIENCE"]
    fleet.user.agent("slow", 'echo yes > "$NOTES/begun"; hang')
    fleet.worker("a")
    fleet.start("slow")
    fleet.await_note("begun")
    queue = fleet.on_remote.git("rev-parse", "refs/turning/fleet")[:12]
    shown = fleet.server.ask("workflow", "show", "-w", f"turning-{queue}/r", "-o", "json")
    assert b'"heartbeatTimeout": "120s"' in shown.stdout, shown.stderr
