"""Asking whether the failures that have names are all that is wrong with a failed command."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from turning_git.gates.output.linters import linter_called_by
from turning_git.gates.runners.journal import Invocation
from turning_git.gates.runners.registry import runner_called_by
from turning_git.gates.runners.steps import Step

_LOOKS_LIKE_TESTS = re.compile(r"test|spec|\b[nt]ox\b")


@dataclass(frozen=True)
class Gap:
    reason: str
    """Short and stable, since it is part of a name."""
    leaves_out: bool
    """Something did not run, or may not have."""
    follows_a_failure: bool = False
    """It would go away if the named failures did, so it is nothing to tell an agent."""
    guessed: bool = False
    """It comes of reading the command, not of anything that a tool said."""


def gaps_in_runners(invocations: Sequence[Invocation]) -> list[Gap]:
    gaps = []
    for each in invocations:
        if each.crashed:
            gaps.append(Gap(f"{each.runner} did not finish", True))
        elif each.stopped_early:
            gaps.append(Gap(f"{each.runner} stopped early", True, follows_a_failure=each.failed))
        if each.problem:
            gaps.append(Gap(each.problem, False))
    return gaps


def gaps_in_steps(
    steps: Sequence[Step],
    invocations: Sequence[Invocation],
    complaining: Collection[str],
    content: Collection[str],
) -> list[Gap]:
    """`complaining` are the tools with findings, "" for any other; `content` said all is well."""
    failed = _outcomes_of_runners(steps, invocations)
    _add_outcomes_of_linters(failed, steps, complaining, content)
    first = min((index for index in failed if failed[index]), default=None)
    if first is None:
        return [Gap("failed for another reason", False)]
    gaps = []
    cut_off = False
    for index, step in enumerate(steps):
        if index in failed:
            cut_off = False
            if failed[index] and step.hides_steps:
                gaps.append(Gap(f"`{step.call}` may have stopped early", True, True))
        elif index < first:
            if any(later.joint == "also" for later in steps[index + 1 : index + 2]):
                gaps.append(Gap(f"`{step.call}` may have failed", False, True))
        elif cut_off := cut_off or step.joint == "and":
            gaps.append(Gap(f"`{step.call}` was not reached", True, True))
        else:
            gaps.append(Gap(f"`{step.call}` may have failed", False, not invocations))
    return [replace(gap, guessed=True) for gap in gaps]


def _outcomes_of_runners(
    steps: Sequence[Step], invocations: Sequence[Invocation]
) -> dict[int, bool]:
    """Whether each step failed, for those that a runner was heard from."""
    runners = [runner_called_by(step.call) for step in steps]
    unknown = [i for i, s in enumerate(steps) if not runners[i] and not linter_called_by(s.call)]
    unknown.sort(key=lambda index: not _LOOKS_LIKE_TESTS.search(steps[index].call))
    failed: dict[int, bool] = {}
    for invocation in invocations:
        own = [index for index, runner in enumerate(runners) if runner == invocation.runner]
        # One step may start a runner many times, so an unknown one is never assumed to be the next.
        for index in [i for i in own if i not in failed][:1] or own[-1:] or unknown[:1]:
            failed[index] = failed.get(index, False) or invocation.failed
    return failed


def _add_outcomes_of_linters(
    failed: dict[int, bool],
    steps: Sequence[Step],
    complaining: Collection[str],
    content: Collection[str],
) -> None:
    linters = {i: linter_called_by(s.call) for i, s in enumerate(steps) if i not in failed}
    for tool in sorted(complaining, reverse=True):
        unheard = [index for index in linters if index not in failed]
        own = [index for index in unheard if linters[index] == tool]
        quiet = [index for index in unheard if linters[index] not in (None, *content)]
        others = [index for index in unheard if linters[index] is None]
        if tool in content and len(own) > 1:
            failed[own.pop(0)] = False
        for index in (own or quiet or others)[:1]:
            failed[index] = True
    for tool in content:
        for index in [i for i in linters if linters[i] == tool and i not in failed][:1]:
            failed[index] = False
