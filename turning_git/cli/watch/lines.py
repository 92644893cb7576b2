"""Watching without a terminal: a line for each event and each piece of activity."""

from time import sleep

from turning_git.cli.terminal.output import say
from turning_git.cli.watch.follower import POLL_SECONDS, Follower
from turning_git.coordinator.activity import Line
from turning_git.views.subjects import subject


def show(follower: Follower) -> None:
    say(subject(follower.state.started, follower.state))
    while follower.is_live:
        for news in follower.news():
            if not isinstance(news, Line):
                say(subject(news, follower.state))
            elif news.kind != "attempt":
                say(f"  | {news.text}" if news.kind == "agent" else news.text)
        sleep(POLL_SECONDS * follower.is_live)
    say("")
