"""A signal stops the coordinator cleanly, and its children with it."""

import signal

import psutil
import pytest

from tests.support.processes import is_alive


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
        assert (code, project.kinds()[-1]) == (130, "attempt_interrupted")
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
    assert (project.kinds()[-1], project.recorded("half.txt")) == ("attempt_interrupted", "half\n")


def test_a_run_under_nohup_outlives_its_terminal(project):
    project.agent("slow", "kill -HUP $PPID; echo fixed > app.txt")
    project.start("slow")
    assert project.spawn("resume", under=["nohup"]).wait(timeout=120) == 0


def test_resume_stops_an_agent_that_the_orphan_guard_did_not(project):
    project.agent(
        "slow",
        """
        once begun && { echo $$ > "$NOTES/pid"; hang; }
        ps -o stat= -p "$(cat "$NOTES/pid")" | grep -v Z > "$NOTES/still-alive"
    """,
    )
    project.start("slow, fixer")
    loop = project.resume_until_agent_hangs()
    [guard] = [
        p for p in psutil.Process(loop.pid).children() if "turning-orphan-guard" in p.cmdline()
    ]
    guard.kill()
    loop.kill()
    loop.wait()
    assert is_alive(int((project.notes / "pid").read_text()))
    project.turning("resume")
    assert (project.notes / "still-alive").read_text() == ""
