"""Following a run from another terminal, or through a pipe."""

import fcntl
import os
import pty
import re
import signal
import struct
import subprocess
import termios
from contextlib import closing, suppress

import pytest

from tests.support.project import BIN
from tests.support.quests import scan
from turning_git.cli.watch.follower import Follower
from turning_git.coordinator.activity import (
    ActivityRecorder,
    activity_file,
    read_activity,
)
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import find_run
from turning_git.store.repository import RunRefs

TALKER = r"""
printf 'editing [bold]app[/] \033]0;title\007 with %s\n' "$SERVICE_API_KEY" >&2
send q.md "Which [/port]?" "kind: question" "to: user"
hang
"""
CONTROL_SEQUENCE = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]")


class Watching:
    """`turning watch` on a pseudo-terminal."""

    def __init__(self, project, columns=80, lines=24, **env):
        self.project, self.written = project, b""
        self.terminal, self.device = pty.openpty()
        os.set_blocking(self.terminal, False)
        self.resize(columns, lines)
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.device)
        env = project.env | {"TERM": "xterm-256color"} | env
        self.process = subprocess.Popen(
            [BIN / "turning", "watch"], cwd=project.path, env=env, **streams
        )
        project.background.append(self.process)

    def resize(self, columns, lines):
        fcntl.ioctl(self.device, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def raw(self):
        with suppress(BlockingIOError):
            while chunk := os.read(self.terminal, 1 << 16):
                self.written += chunk
        return self.written.decode(errors="replace")

    def screen_with(self, *texts):
        """The first whole frame that holds them all."""

        def found():
            frames = (CONTROL_SEQUENCE.sub("", frame) for frame in self.raw().split("\x1b[H"))
            return next((f for f in frames if all(t in f for t in (*texts, "q quits"))), None)

        return self.project.wait_for(found, seconds=30)

    def end(self):
        """The exit code, and what is left on the screen."""
        self.project.wait_for(lambda: self.raw() and self.process.poll() is not None)
        return self.process.returncode, self.raw().rpartition("\x1b[?1049l")[2]

    def close(self):
        os.close(self.terminal)
        os.close(self.device)


@pytest.fixture
def live(project):
    """A nested team whose second turn lasts until it is released."""
    project.env["SERVICE_API_KEY"] = "not-for-the-screen-0123456789"
    project.agent("talker", TALKER)
    project.start('1, idle, t:inner("Look", 1, talker, fixer)', "--max-usd", "5")
    return project.resume_until_agent_hangs()


def test_the_screen_follows_a_run_and_leaves_its_final_status(project, live):
    with closing(Watching(project, 100, 30)) as watching:
        screen = watching.screen_with("open for user", "editing [bold]app[/]")
        assert re.search(r"▶ +├─ talker  root/02/01", screen)
        assert "▶ 2 talker" in screen
        for text in ("1 of 3 turns", "cap $5.00", "Which [/port]?", "0 of 1 checks pass"):
            assert text in screen
        project.turning("say", "mind the \x1b[2Jcache")
        watching.screen_with(r"mind the \x1b[2Jcache")
        watching.resize(200, 50)
        watching.screen_with("─" * 120)
        project.release()
        code, left = watching.end()
        assert (code, left.split()[:2]) == (0, ["r:", "completed"])
        assert "3 of 3" in left
        for text in ("\x1b]", "\x07", "\x1b[2Jcache", "not-for-the-screen"):
            assert text not in watching.raw()


def test_a_quest_shows_its_items_and_goes_on_after_watchers_quit(project):
    answer = """[ $TURNING_TURN = 3 ] && hang; echo '{"total": "12.50"}'; exit"""
    project.agent("slow", answer)
    scan(project, "slow", items="Number,Text\na,Pay 12.50\nb,Pay 1.00\nc,Pay 12.50\n")
    loop = project.resume_until_agent_hangs()
    with (
        closing(Watching(project, NO_COLOR="1")) as by_key,
        closing(Watching(project)) as by_signal,
    ):
        screen = by_key.screen_with("2 of 3 items")
        for text in ("1 passed", "1 gave up", "✓ 1 a  passed", "✗ 2 b  gave up  try 3", "▶ 3 c"):
            assert text in screen
        by_signal.screen_with("2 of 3 items")
        os.write(by_key.terminal, b"q")
        by_signal.process.send_signal(signal.SIGINT)
        for watching, expected in ((by_key, 0), (by_signal, 130)):
            assert watching.end()[0] == expected
            assert termios.tcgetattr(watching.device)[3] & termios.ECHO
            assert "\x1b[?25h" in watching.raw()
        colour = re.compile(r"\x1b\[(\d+;)*3\dm")
        assert colour.search(by_signal.raw())
        assert not colour.search(by_key.raw())
    assert loop.poll() is None


@pytest.mark.main_path
def test_a_pipe_gets_the_story_so_far_and_then_each_new_line_once(project, live, monkeypatch):
    project.wait_for(lambda: project.events("message"))
    with closing(Follower(find_run("r", project.path))) as follower:
        assert list(follower.news())
        monkeypatch.delattr(RunRefs, "tip")  # git is not asked while the log is still
        assert list(follower.news()) == []

    watching = subprocess.Popen(
        [BIN / "turning", "watch"], cwd=project.path, env=project.env, stdout=subprocess.PIPE
    )
    project.background.append(watching)
    with watching.stdout as pipe:
        first = pipe.readline()
        project.release()
        text = (first + pipe.read()).decode()
    assert watching.wait() == 0
    marks = ["run started", "talker starts", "  | editing [bold]", "fixer starts", "\n\nr: "]
    assert re.findall("|".join(map(re.escape, marks)), text) == marks
    assert "\x1b" not in text
    assert project.turning("watch").out == text


def test_the_acting_leaf_of_a_large_team_stays_in_view_on_a_small_screen(project):
    project.agent("slow", "hang")
    project.start(f'1, t:inner("Look", 1, {"idle, " * 3}slow, {"idle, " * 195}idle)')
    loop = project.resume_until_agent_hangs()
    with closing(Watching(project, 70, 18)) as watching:
        screen = watching.screen_with("Team: 200 agents")
        assert re.search(r"▶ +├─ slow  root/01/04", screen)
        assert "t:inner" in screen
        watching.resize(9, 3)
        loop.kill()
        code, left = watching.end()
        assert (code, left.split()[:2]) == (0, ["r:", "interrupted"])


def test_a_back_off_shows_with_its_time_for_as_long_as_it_lasts(project):
    project.agent("crasher", "exit 1")
    project.configure(limits={"backoff_seconds": 600})
    project.start("1, crasher")
    loop = project.spawn("resume")
    wait = project.wait_for(lambda: project.status()["wait"])
    assert wait.startswith("backing off: waiting 600 s, until ")
    assert wait in project.turning("status").out
    with closing(Watching(project)) as watching:
        assert wait in watching.screen_with("Schedule").split("\n")[2]
    loop.kill()
    loop.wait()
    assert project.status()["wait"] is None


def test_the_activity_file_stays_small_and_keeps_the_newest_lines(project):
    project.start("1, idle")
    refs = find_run("r", project.path)
    reporter = ActivityRecorder(refs, Reporter())
    reporter.waiting("-1 still holds", 600)
    for number in range(3000):
        reporter.activity(f"{number} {'😀' * 1000}")
    assert activity_file(refs).stat().st_size <= 512 << 10
    with activity_file(refs).open("ab") as file:
        file.write(b'[1,1,"agent","half writ')
    numbers = [int(line.text.split()[0]) for line in read_activity(refs)]
    assert (numbers[0], numbers[-200:]) == (-1, list(range(2800, 3000)))
