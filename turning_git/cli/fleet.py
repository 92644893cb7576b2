"""What `--temporal` makes of `run`, `resume` and `scan`."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from time import monotonic, sleep
from typing import TYPE_CHECKING, NoReturn

from typer import Exit

from turning_git.cli.terminal.output import complain, progress, status_line
from turning_git.cli.terminal.progress import Labelled, Terminal, Warnings
from turning_git.cli.terminal.status import print_all
from turning_git.cli.watch.follower import POLL_SECONDS, Follower
from turning_git.commands.start.create import start
from turning_git.commands.start.options import Options
from turning_git.coordinator.activity import Line
from turning_git.coordinator.orders.delivery import require_user
from turning_git.coordinator.runs import find_shards, is_live, read_run
from turning_git.errors import OperationalError, TurningError
from turning_git.fleet.clone.fetch import Refresher, join, refresh
from turning_git.fleet.hand_over import hand_over, runs_on
from turning_git.fleet.shards import scan_shards
from turning_git.fleet.timeout import timeout_seconds
from turning_git.record.format.shard_names import quest_of
from turning_git.store.remote.remote import Remote
from turning_git.store.remote.shared_runs import remote_of
from turning_git.store.repository import Repository, RunRefs
from turning_git.system.plugins import require_extra
from turning_git.views.subjects import subject
from turning_git.views.text import counted

if TYPE_CHECKING:
    from turning_git.fleet.temporal.dispatch import Dispatcher


def require_fleet(temporal: str | None) -> str:
    require_extra("fleet", "temporalio", needed_by="a fleet")
    from turning_git.fleet.temporal.connection import require_address

    if temporal is None:
        hint = "add --temporal HOST:PORT; on one machine, leave out --remote and --shards"
        raise TurningError("a fleet needs a Temporal server", hint=hint)
    require_address(temporal)
    require_user("--temporal")
    return temporal


class FleetCommands:
    def __init__(self, temporal: str | None, url: str | None, *, follow: bool, json: bool) -> None:
        self._temporal, self._url = require_fleet(temporal), url
        self._follows, self._json = follow, json

    def run(self, expression: str, options: Options) -> NoReturn:
        dispatcher = self._dispatcher()
        options = replace(options, for_fleet=True, taken=tuple(runs_on(dispatcher.remote)))
        refs = start(expression, options, Path.cwd(), Terminal())
        self._drive(dispatcher, refs.run, [refs], Options())

    def resume(self, name: str | None, budgets: Options) -> NoReturn:
        if self._url is None:
            name, all_refs = find_shards(name, Path.cwd())
            dispatcher = self._dispatcher(remote_of(all_refs[0]))
        else:
            dispatcher = self._dispatcher()
            _fetch_if_unknown(dispatcher.remote, name)
            name, all_refs = find_shards(name, Path.cwd(), fetch=False)
        self._drive(dispatcher, name, all_refs, budgets)

    def scan(self, quest: Path, shards: int | None, options: Options) -> None:
        dispatcher = self._dispatcher()
        options = replace(options, for_fleet=True)
        name, all_refs, added = scan_shards(quest, shards, dispatcher.remote, options, Warnings())
        progress(f"added {counted(added, 'item')}")
        unfinished = [refs for refs in all_refs if read_run(refs).status in ("ready", "running")]
        _hand_over(dispatcher, name, unfinished, Options())
        print_all(name, all_refs, json=self._json, added=added)

    def _dispatcher(self, remote: Remote | None = None) -> "Dispatcher":
        from turning_git.fleet.temporal.dispatch import Dispatcher

        if self._url is not None:
            remote = Remote.given(Repository.discover(Path.cwd()), self._url)
        if remote is None:
            hint = "add --remote URL, or a name from `git remote`; the whole record is pushed there"
            raise TurningError("a fleet needs a git remote", hint=hint)
        dispatcher = Dispatcher(self._temporal, remote)
        if remote.has_unsaved_credentials:
            warning = "the URL's credentials are not kept; give them to a credential helper"
            complain("warning", warning)
        return dispatcher

    def _drive(
        self, dispatcher: "Dispatcher", name: str, all_refs: Sequence[RunRefs], budgets: Options
    ) -> NoReturn:
        with ExitStack() as stack:
            queued = _hand_over(
                dispatcher, name, all_refs, budgets, stack if self._follows else None
            )
            if not self._follows:
                print_all(name, all_refs, json=self._json)
                raise Exit(0)
            try:
                _follow(dispatcher, queued, is_one=len(all_refs) == 1)
            except BaseException as error:
                if not isinstance(error, Exception):
                    progress(f"the fleet carries on; `turning pause {name}` stops it")
                raise
        status_line("")
        progress("")
        raise Exit(print_all(name, all_refs, json=self._json))


def _fetch_if_unknown(remote: Remote, name: str | None) -> None:
    known = remote.repository.run_tips()
    for run, tip in runs_on(remote).items():
        if name and name in (run, quest_of(run)) and run not in known:
            join(RunRefs(remote.repository, run), remote, tip)


def _hand_over(
    dispatcher: "Dispatcher",
    name: str,
    all_refs: Sequence[RunRefs],
    budgets: Options,
    followers: ExitStack | None = None,
) -> dict[RunRefs, Follower]:
    following, remote = {}, dispatcher.remote
    for refs in all_refs:
        try:
            fleet = hand_over(refs, remote, dispatcher.address, budgets, Warnings())
            if fleet and followers:
                following[refs] = followers.enter_context(closing(Follower(refs, fetches=False)))
                list(following[refs].news())
            if fleet:
                dispatcher.dispatch(refs.run, fleet)
        except OperationalError as error:
            again = (
                f"turning resume {name} --temporal {dispatcher.address} --remote {remote.address}"
            )
            error.hint += f". The run is kept: `{again}` hands it over"
            raise
    return following


def _follow(dispatcher: "Dispatcher", followers: dict[RunRefs, Follower], *, is_one: bool) -> None:
    from turning_git.fleet.temporal.connection import ServerAway

    refresher = Refresher(list(followers), Warnings().warn)
    shown = {refs: Terminal() if is_one else Labelled(refs.run) for refs in followers}
    if followers:
        progress(f"handed to the fleet at {dispatcher.address}; waiting for a worker")
    due, is_away = monotonic() + timeout_seconds(), False
    while followers:
        sleep(POLL_SECONDS)
        refresher.poll()
        for refs, follower in list(followers.items()):
            for news in follower.news():
                if not isinstance(news, Line):
                    shown[refs].committed(follower.state, news, subject(news, follower.state))
            if not follower.is_live:
                del followers[refs]
        if monotonic() > due:
            try:
                _keep_dispatched(dispatcher, followers)
                is_away = False
            except ServerAway as error:
                if not is_away:
                    complain("warning", f"{error}; runs under way go on")
                is_away = True
            due = monotonic() + timeout_seconds()


def _keep_dispatched(dispatcher: "Dispatcher", followers: dict[RunRefs, Follower]) -> None:
    """A server without a database forgets its workflows when it restarts."""
    for refs, follower in followers.items():
        if not dispatcher.is_dispatched(refs.run):
            refresh([refs], lenient=True)
            if is_live(refs) and (fleet := follower.state.fleet):
                dispatcher.dispatch(refs.run, fleet)
