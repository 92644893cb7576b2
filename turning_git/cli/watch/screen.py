"""Watching in a terminal: the screen is drawn again only when there is news or it is resized."""

import os
import sys
import termios
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from select import select

from rich.console import Console
from rich.live import Live

from turning_git.cli.watch.follower import POLL_SECONDS, Follower
from turning_git.cli.watch.frame import frame

_LOCAL_MODES, _CONTROL_CHARACTERS = 3, 6


def show(follower: Follower) -> None:
    _catch_up(follower)
    if not follower.is_live:
        return
    console, drawn_size = Console(), None
    with _keyboard() as keyboard, Live(console=console, screen=True, auto_refresh=False) as live:
        while follower.is_live:
            if _catch_up(follower) or console.size != drawn_size:
                drawn_size = console.size
                live.update(frame(follower.state, follower.activity, *drawn_size), refresh=True)
            if _quit_within(POLL_SECONDS, keyboard):
                return


def _catch_up(follower: Follower) -> int:
    return sum(1 for _ in follower.news())


def _quit_within(seconds: float, keyboard: list[int]) -> bool:
    if not select(keyboard, [], [], seconds)[0]:
        return False
    keys = os.read(keyboard[0], 1024)
    return not keys or b"q" in keys.lower()


@contextmanager
def _keyboard() -> Iterator[list[int]]:
    """The descriptor that gives single keys, unechoed; none if stdin is not a terminal."""
    if not (sys.stdin and sys.stdin.isatty()):
        yield []
        return
    descriptor = sys.stdin.fileno()
    before, modes = termios.tcgetattr(descriptor), termios.tcgetattr(descriptor)
    modes[_LOCAL_MODES] &= ~(termios.ICANON | termios.ECHO)
    characters = modes[_CONTROL_CHARACTERS]
    characters[termios.VMIN], characters[termios.VTIME] = 1, 0
    # Ctrl-Z would leave the shell on our screen, with no cursor.
    characters[termios.VSUSP] = os.fpathconf(descriptor, "PC_VDISABLE")
    try:
        termios.tcsetattr(descriptor, termios.TCSANOW, modes)
        yield [descriptor]
    finally:
        with suppress(termios.error):  # the terminal may be gone
            termios.tcsetattr(descriptor, termios.TCSAFLUSH, before)
