"""Nothing is lost and nothing is doubled, however the coordinator ends."""

import fcntl
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.processes import is_alive

SHARDS = 3


@pytest.mark.parametrize("shard", range(SHARDS))
@pytest.mark.parametrize("fault", ["kill", "full"])
def test_a_fault_at_every_durable_step_and_again_in_recovery(tmp_path, fault, shard):
    arguments = [fault, tmp_path, "--shard", str(shard), str(SHARDS)]
    done = subprocess.run(
        [sys.executable, "-m", "tests.support.faults", *arguments],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert int(done.stdout.split()[0]) > 100


def kinds(project):
    return [event["type"] for event in project.events()]


@pytest.fixture
def halfway(project):
    """A run whose second turn has sent a message and edited a file, and hangs the first time."""
    project.agent(
        "slow",
        """
        send a.md 'Sent before the crash'; await "$TURNING_OUTBOX/a.md.accepted"
        once begun && { echo half > half.txt; hang; }
    """,
        resumes=True,
    )
    project.start("fixer, slow")
    return project


def test_a_killed_run_resumes_at_its_turn_and_keeps_a_file_added_by_hand(halfway):
    halfway.kill_mid_turn()
    assert halfway.status().items() >= {"status": "interrupted", "next": "root/02"}.items()
    halfway.write({"by-hand.txt": "mine\n"}, under=halfway.worktree())
    (halfway.path / "below").mkdir()
    halfway.turning("resume", cwd=halfway.path / "below")
    assert [e["turn"] for e in halfway.events("attempt_recorded")] == [1, 2]
    assert halfway.events("attempt_interrupted")[0]["change"]["files"] == [
        "by-hand.txt",
        "half.txt",
    ]
    assert halfway.bodies() == ["Sent before the crash"]
    assert "session_reconstructed" not in kinds(halfway)
    halfway.assert_sound()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_discard_puts_the_code_back_and_the_log_keeps_it(halfway, number):
    halfway.kill_mid_turn(number)
    halfway.turning("resume", "--discard")
    assert halfway.code() == ["app.txt"]
    assert "+half" in halfway.git("log", "-p", "turning/r/log", "--", "half.txt")
    halfway.assert_sound()


def test_a_readers_cut_off_edits_go_but_a_persons_stay(project):
    project.agent("reader", "once begun && { echo x > readers.txt; hang; }", access="read")
    project.start("fixer, reader")
    project.kill_mid_turn()
    with (project.path / ".git/turning/r/warden.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # held until the agent is gone
    project.sh("sleep 0.05; echo x > persons.txt", cwd=project.worktree())
    project.turning("resume")
    assert project.code() == ["app.txt", "persons.txt"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_no_agent_or_child_outlives_its_coordinator(project, number):
    project.agent(
        "stubborn",
        """
        once begun && {
            setsid sh -c 'trap "" TERM; while :; do date >> busy.txt; sleep 0.05; done' &
            echo $$ $! > "$NOTES/pids"; await busy.txt; hang
        }
    """,
    )
    project.start("stubborn, fixer")
    code = project.kill_mid_turn(number)
    pids = set(map(int, (project.notes / "pids").read_text().split()))
    project.wait_for(lambda: not any(map(is_alive, pids)))
    if number != signal.SIGKILL:
        assert (code, kinds(project)[-1]) == (130, "attempt_interrupted")
        assert "turning resume r" in (project.notes / "output").read_text()
    project.turning("resume")


def test_a_second_hang_up_does_not_cut_the_stop_short(project):
    """A closing terminal sends two. Here more come as the agent stops, and as git reads its edit."""
    hang_up = 'kill -HUP "$(cat "$NOTES/loop")"'
    project.commit({".gitattributes": "half.txt filter=hanging-up\n"})
    project.git("config", "filter.hanging-up.clean", f"{hang_up}; cat")
    project.agent(
        "slow",
        f"""echo $PPID > "$NOTES/loop"; trap '{hang_up}; exit' TERM; echo half > half.txt; hang""",
    )
    project.start("slow")
    assert project.kill_mid_turn(signal.SIGHUP) == 130
    assert (kinds(project)[-1], project.recorded("half.txt")) == ("attempt_interrupted", "half\n")


def test_a_run_under_nohup_outlives_its_terminal(project):
    project.agent("slow", "kill -HUP $PPID; echo fixed > app.txt")
    project.start("slow")
    assert project.spawn("resume", under=["nohup"]).wait(timeout=120) == 0


def test_resume_stops_an_agent_that_the_warden_did_not(project):
    project.agent(
        "slow",
        """
        once begun && { echo $$ > "$NOTES/pid"; hang; }
        ps -o stat= -p "$(cat "$NOTES/pid")" | grep -v Z > "$NOTES/still-alive"
    """,
    )
    project.start("slow, fixer")
    loop = project.resume_until_agent_hangs()
    [warden] = [p for p in psutil.Process(loop.pid).children() if "turning-warden" in p.cmdline()]
    warden.kill()
    loop.kill()
    loop.wait()
    assert is_alive(int((project.notes / "pid").read_text()))
    project.turning("resume")
    assert (project.notes / "still-alive").read_text() == ""


def test_a_gate_that_is_cut_off_leaves_no_droppings(project):
    check = 'grep -q fixed app.txt && { touch dropping; [ -e "$NOTES/hanging" ] || { touch "$NOTES/hanging"; sleep 60; }; }'
    project.start("fixer", "--check", check)
    project.kill_mid_turn()
    project.turning("resume")
    assert "dropping" not in project.git("log", "--format=", "--name-only", "turning/r/work")


def test_our_stale_locks_are_cleared(halfway):
    halfway.kill_mid_turn()
    admin = Path(halfway.git("rev-parse", "--absolute-git-dir", cwd=halfway.worktree()))
    branches = halfway.path / ".git/refs/heads/turning/r"
    locks = [admin / "index.lock", branches / "log.lock", branches / "work.lock"]
    for lock in locks:
        lock.touch()
    assert "stale lock" in halfway.turning("resume").err
    assert not any(lock.exists() for lock in locks)


def test_a_lock_that_is_not_ours_is_explained_and_left(project):
    (lock := project.path / ".git/index.lock").touch()
    project.run("fixer")
    assert "not turning's" in project.turning("land", expect=1).err
    assert lock.exists()


def test_a_checked_out_log_branch_halts_the_run(project):
    project.start("fixer")
    project.git("switch", "-q", "turning/r/log")
    tip = project.git("rev-parse", "HEAD")
    assert "checked out" in project.turning("resume", expect=4).err
    assert project.git("rev-parse", "HEAD") == tip
    project.git("switch", "-q", "main")
    project.turning("resume")


@pytest.fixture
def paused(project):
    """Halfway, with code, an artifact and a session, waiting for a person."""
    project.agent(
        "writer", "echo $TURNING_TURN > n.txt; send a.md Done 'artifacts: n.txt'", resumes=True
    )
    project.run("writer, human, fixer", "--setup", "touch was-set-up", expect=3)
    project.turning("submit", stdin="Mine")
    return project


def test_the_log_branch_alone_rebuilds_the_rest(paused):
    derived = paused.git("for-each-ref", "refs/tags", "refs/heads/turning/r/work")
    paused.git("worktree", "remove", "--force", paused.worktree())
    paused.git("branch", "-D", "turning/r/work")
    paused.git("tag", "-d", "turning/r/artifacts/n.txt/v1")
    paused.sh("git reflog expire --expire=now --all; git gc -q --prune=now")
    paused.turning("say", "While it is gone")
    paused.turning("submit", stdin="Mine too")
    assert paused.git("for-each-ref", "refs/tags", "refs/heads/turning/r/work") == derived
    assert (paused.worktree() / "was-set-up").exists()
    assert "user_edit" not in kinds(paused)
    paused.assert_sound()


def test_a_fresh_clone_needs_trust_once(paused):
    paused.git("clone", "-q", "--no-local", "--no-tags", "--single-branch", ".", "../clone")
    clone = paused.at(paused.root / "clone")
    clone.git("fetch", "-q", "origin", "turning/r/log:refs/remotes/origin/turning/r/log")
    assert clone.status()["turns_done"] == 2
    clone.turning("verify")
    for command in (["resume"], ["land", "--force"], ["submit"], ["fork", "--at", "1"]):
        assert "another repository" in clone.turning(*command, stdin="x", expect=2).err
    refusal = clone.turning("resume", expect=2).err
    assert "setup: touch was-set-up\n  check: grep -q fixed app.txt\n  agent: sh " in refusal
    assert not (clone.path / ".turning").exists()
    clone.turning("resume", "--trust")
    assert clone.git("for-each-ref", "refs/tags") == paused.git("for-each-ref", "refs/tags")
    clone.turning("extend")
    assert "another machine or in another worktree" in clone.turning("resume", expect=3).err
    clone.assert_sound()


def test_a_moved_repository_is_repaired(paused):
    worktree = paused.worktree()
    paused.write({"by-hand.txt": "mine\n"}, under=worktree)
    moved = paused.at(paused.path.rename(paused.root / "moved"))
    moved.turning("resume")
    assert moved.worktree() == worktree
    assert "by-hand.txt" in moved.code()
    assert moved.git("status", "--porcelain", "-uno", cwd=worktree) == ""


def test_a_copy_never_touches_the_originals_run(halfway):
    loop = halfway.resume_until_agent_hangs()
    copy = halfway.at(shutil.copytree(halfway.path, halfway.root / "copy", symlinks=True))
    tip, link = halfway.git("rev-parse", "turning/r/log"), halfway.worktree() / ".git"
    before = link.read_text()
    copy.turning("resume")
    assert copy.worktree() != halfway.worktree()
    copy.turning("remove", "--purge", "--force")
    assert (halfway.git("rev-parse", "turning/r/log"), link.read_text()) == (tip, before)
    halfway.release()
    assert loop.wait() == 0
    assert "ERROR" not in [e["verdict"] for e in halfway.events("attempt_recorded")]


def test_ten_runs_at_once_beside_git_gc(project):
    project.agent(
        "busy",
        """
        echo "$TURNING_RUN $TURNING_TURN" > "$TURNING_TURN.txt"
        send a.md "Turn $TURNING_TURN" "artifacts: $TURNING_TURN.txt"
    """,
    )
    arguments = ("run", 't("Go", 2, busy, fixer)', "--check", "grep -q fixed app.txt")
    loops = [project.spawn(*arguments) for _ in range(10)]
    collections = 0
    while any(loop.poll() is None for loop in loops):
        collections += project.sh("git gc -q --prune=now").code == 0
    assert [loop.returncode for loop in loops] == [0] * 10, project.sh(
        "grep -A3 ^error $NOTES/output"
    )
    assert collections > 1
    for run in project.turning("runs", "--json").json:
        project.assert_sound(run["run"])


def test_a_copy_of_a_moved_repository_leaves_the_worktree_to_whichever_took_it(paused):
    moved = paused.at(paused.path.rename(paused.root / "moved"))
    copy = paused.at(shutil.copytree(moved.path, paused.root / "copy", symlinks=True))
    moved.turning("resume")
    copy.turning("remove", "--purge", "--force")
    assert (moved.worktree() / "n.txt").exists()


def test_a_worktree_that_git_has_moved_is_followed(paused):
    paused.git("worktree", "move", paused.worktree(), paused.root / "elsewhere")
    paused.write({"by-hand.txt": "mine\n"}, under=paused.root / "elsewhere")
    paused.turning("resume")
    assert "by-hand.txt" in paused.code()
    assert paused.worktree() == paused.root / "elsewhere"


def test_turns_that_were_taken_in_a_clone_are_not_taken_again(paused):
    paused.git("clone", "-q", ".", "../clone")
    paused.at(paused.root / "clone").turning("resume", "--trust")
    paused.git("fetch", "-q", "../clone", "+refs/heads/*:refs/remotes/other/*")
    advice = paused.turning("resume", expect=4).err.split("`")[1]
    paused.sh(advice)
    paused.turning("resume")
    assert [e["turn"] for e in paused.events("attempt_recorded")] == [1, 2, 3]
    assert "user_edit" not in kinds(paused)
    paused.assert_sound()
