"""What the page may ask for. Each action calls what the command of the same name calls."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from turning_git.commands.approve import go_on, rule_on_items
from turning_git.commands.detach import budget_flags, start_detached
from turning_git.commands.start.options import Options, budget_with
from turning_git.coordinator.budget import overspent
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import RecordedRun
from turning_git.errors import OperationalError, Refused
from turning_git.fleet.orders.send import steer
from turning_git.outbox import inbox
from turning_git.record.board import Draft
from turning_git.record.state import State
from turning_git.store.repository import RunRefs
from turning_git.views.status.outcome import outcome
from turning_git.views.text import excerpt
from turning_git.web.control.offers import is_out_of_budget

_LONGEST_OUTPUT = 4000

Filled = Annotated[str, Meta(min_length=1)]


class _Action(Struct, kw_only=True, tag=str.lower, tag_field="action", forbid_unknown_fields=True):
    pass


class Approve(_Action):
    tree: Filled
    text: str = ""


class Reject(_Action):
    tree: Filled
    text: str = ""


class Review(_Action):
    """A ruling on one item of a quest."""

    item: str
    version: Filled
    approved: bool
    text: str = ""


class Answer(_Action):
    request: Filled
    text: str


class Steer(_Action):
    text: str


class _Drive(_Action, kw_only=True):
    max_usd: float | None = None
    max_tokens: int | None = None
    max_minutes: float | None = None

    @property
    def budgets(self) -> Options:
        return Options(
            max_usd=self.max_usd, max_tokens=self.max_tokens, max_minutes=self.max_minutes
        )


class Revise(_Drive):
    text: str


class Resume(_Drive):
    jobs: int | None = None


class Pause(_Action):
    pass


class Cancel(_Action):
    pass


Action = Approve | Reject | Review | Answer | Steer | Revise | Resume | Pause | Cancel


def act(run: RecordedRun, action: Action, reporter: Reporter) -> str:
    """Returns what came of it, as the command would print it."""
    send = partial(steer, run.refs, reporter=reporter)
    match action:
        case Approve(tree=tree, text=note):
            if after := go_on(run, note, reporter, tree=tree, drive=_resume_after_turn):
                return outcome(after.state, after.status)
            return send(inbox.Decide(approved=True, note=note, tree=tree))
        case Reject(tree=tree, text=note):
            return send(inbox.Decide(approved=False, note=note, tree=tree))
        case Review(text=note):
            ruling = inbox.ItemRuling(action.item, action.approved, version=action.version)
            return rule_on_items(run, [ruling], note, send, reporter)
        case Answer():
            return send(inbox.Say(Draft(body=action.text, kind="answer", reply_to=action.request)))
        case Steer():
            return send(inbox.Say(Draft(body=action.text, kind="steer")))
        case Revise():
            _require_budget(run.state, action.budgets)
            flags = [f"--run={run.name}", *budget_flags(action.budgets)]
            return _start_driver(run.refs, ["revise", "-", *flags], action.text)
        case Resume():
            return _resume(run, action)
        case Pause():
            return send(inbox.Pause())
        case Cancel():
            return send(inbox.Cancel())


def _resume(run: RecordedRun, action: Resume) -> str:
    if is_out_of_budget(run.state):
        _require_budget(run.state, action.budgets)
    flags = budget_flags(action.budgets) + [f"--jobs={action.jobs}"] * (action.jobs is not None)
    if run.state.fleet and run.state.fleet.temporal:
        flags += [f"--temporal={run.state.fleet.temporal}", "--detach"]
        _start_driver(run.refs, ["resume", *flags, "--", run.name])
        return f"handed to the fleet at {run.state.fleet.temporal}"
    return _start_driver(run.refs, ["resume", *flags, "--", run.name])


def _resume_after_turn(refs: RunRefs, reporter: Reporter) -> None:
    reporter.note(_start_driver(refs, ["resume", "--", refs.run]))


def _require_budget(state: State, budgets: Options) -> None:
    """A driver would start all the same, and halt before its first turn."""
    if halt := overspent(replace(state, budget=budget_with(state.budget, budgets))):
        raise Refused(halt.detail, hint="give a limit that is higher than what has been spent")


def _start_driver(refs: RunRefs, arguments: Sequence[str], stdin: str = "") -> str:
    before = refs.tip()
    driver = start_detached(refs, arguments, stdin)
    if driver.could_not_start or (driver.exit_code and refs.tip() == before):
        raise OperationalError(
            f"`turning {arguments[0]}` stopped at once:\n{excerpt(driver.output, _LONGEST_OUTPUT)}",
            hint=f"all its output is in {driver.log}",
        )
    return (
        f"`turning {arguments[0]}` has started in the background; its output goes to {driver.log}"
    )
