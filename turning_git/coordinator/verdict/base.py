"""Running the gate on the base, and telling the user what that shows."""

from collections.abc import Sequence

from msgspec.structs import replace

from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.verdict.rule_runs import RecordedRuns
from turning_git.gates import shell
from turning_git.gates.comparison.compare import compare, failed_in
from turning_git.gates.results import RuleResult
from turning_git.gates.runners.registry import runner_called_by
from turning_git.record.rules import Judgement, Rule
from turning_git.record.verdict import decide
from turning_git.views.text import listed, one_line


def judge_base(
    rules: Sequence[Rule], tree: str, recorded: RecordedRuns, reporter: Reporter
) -> Judgement:
    """Each of the rules must have been run there."""
    checks = []
    for rule in rules:
        run = recorded.on_base(rule, tree)[0]
        # Tolerance would hide the very failures that the team may be there to fix.
        checks.append(compare(replace(rule, tolerate_base=False), run.result, [run]))
        if rule.kind == "run":
            _advise(rule, run.result, reporter)
    return decide(rules, checks)


def _ran_no_test(rule: Rule, result: RuleResult) -> bool:
    calls = shell.calls(rule.args["run"][0])
    has_runner = any(runner_called_by(" ".join(call.words)) for call in calls)
    return has_runner and result.check.fired and result.detail == "command"


def _advise(rule: Rule, result: RuleResult, reporter: Reporter) -> None:
    command, failed = f"`{one_line(rule.args['run'][0])}`", sorted(failed_in(result))
    if result.sandbox_hint:
        reporter.warn(
            f"{command} fails on the base, and the sandbox may be why. {result.sandbox_hint} "
            "`turning resume --sandbox` then takes in the new settings."
        )
    elif result.cannot_start:
        reporter.warn(
            f"{command} cannot start on the base, so the environment looks broken: "
            f"{one_line(result.cannot_start, 200)}. A new checkout has nothing installed; "
            "give --setup a command that installs what the check needs."
        )
    elif _ran_no_test(rule, result):
        last = result.check.facts[0].actual.rpartition("\n")[2]
        reporter.warn(
            f"{command} fails on the base before it runs any test: {one_line(last, 200)}. Unless "
            "mending that is the goal, correct the check or give --setup."
        )
    elif result.check.fired:
        which = "" if result.detail == "command" else f": {listed(failed, most=3)}"
        advice = (
            "The run can complete only once it passes; --no-new-failures lets old failures stay."
        )
        if rule.tolerate_base:
            advice = "Those failures may stay, as --no-new-failures allows."
        reporter.note(f"{command} already fails on the base{which}. {advice}")
    if result.detail == "command" and not (result.cannot_start or _ran_no_test(rule, result)):
        reporter.note(f"{command} names no tests, so the whole command counts as one test")
