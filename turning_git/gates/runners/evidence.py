"""Putting together all that is known of one run of a command."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from turning_git.gates import shell
from turning_git.gates.facts import LONGEST_TEXT, bounded
from turning_git.gates.output.environment import missing_dependency
from turning_git.gates.output.faults import FaultList
from turning_git.gates.output.findings import Finding, Findings
from turning_git.gates.output.junit import Case
from turning_git.gates.output.linters import linter_called_by, linter_that_says
from turning_git.gates.output.locations import Locations
from turning_git.gates.output.scrub import scrubber, without_colour
from turning_git.gates.results import Entries, RuleResult, finding_name
from turning_git.gates.runners.gaps import Gap, gaps_in_runners, gaps_in_steps
from turning_git.gates.runners.journal import Invocation, Test
from turning_git.gates.runners.named_tests import named_tests
from turning_git.gates.runners.registry import runner_called_by
from turning_git.gates.runners.steps import Step
from turning_git.gates.scene import Scene
from turning_git.record.rules import Check, Detail, Fact, Rule
from turning_git.system.processes.supervisor import Finished

_LAST_LINES = 10
# Node's own frames, and those of our listeners, would crowd out the message.
_NODE_FRAME = re.compile(r" +at (?:(?:.* \()?node:|.*/node_listeners/)|Node\.js v")
_KILLED = 126  # from here up, an exit code is the shell's word for a signal or a missing program


@dataclass(frozen=True)
class Evidence:
    finished: Finished
    steps: Sequence[Step]
    invocations: Sequence[Invocation]
    cases: Sequence[Case]
    findings: Findings
    raised: FaultList
    """Tracebacks and failed tests, as the output shows them."""
    gave_up: bool
    crashed: bool
    other_failure: str


class Reading:
    def __init__(
        self,
        rule: Rule,
        scene: Scene,
        locations: Locations,
        own_file: str | None,
        evidence: Evidence,
    ) -> None:
        [self._command] = rule.args["run"]
        self._rule, self._scene, self._evidence = rule, scene, evidence
        self._finished = finished = evidence.finished
        self._failed = finished.timed_out or finished.exit_code != 0
        self._scrub = scrubber(scene.directory, scene.env)
        self._entries = Entries(self._scrub)
        self._failures, self._complaints = FaultList(own_file), FaultList(own_file)
        scrub_name = scrubber(scene.directory, scene.env, names=True)
        self._tests = named_tests(evidence.invocations, evidence.cases, locations, scrub_name)
        self._findings = self._credible_findings()

    def result(self) -> RuleResult:
        self._enter_tests()
        tests = set(self._entries.tests)
        self._enter_findings()
        detail, gaps = self._detail(), self._gaps()
        whole = self._fact_of_the_whole()
        unexplained = self._enter_command(detail, gaps, whole)
        output = without_colour(self._finished.stdout + self._finished.stderr)
        exit_code = None if self._finished.timed_out else self._finished.exit_code
        return RuleResult(
            Check(self._rule.name, self._facts(gaps, whole, unexplained), self._command, exit_code),
            detail,
            self._entries.tests,
            self._entries.faults,
            complete=not any(gap.leaves_out for gap in gaps),
            output=output,
            cannot_start=self._cannot_start(output),
            not_tests=tuple(name for name in self._entries.tests if name not in tests),
            unexplained=tuple(unexplained),
            digest=self._digest(output) if self._failed and detail == "command" else "",
        )

    def _credible_findings(self) -> list[Finding]:
        """Tests and passing commands print all sorts of things that point at a line."""
        steps, findings = self._evidence.steps, self._evidence.findings.all
        if not self._failed and all(linter_called_by(step.call) is None for step in steps):
            return []
        if not self._failed or self._tests:
            findings = [finding for finding in findings if not finding.doubtful]
        if not self._tests:
            return findings
        # Before 1.24, go's compiler reports only as a linter would.
        if all(runner_called_by(step.call) not in (None, "go test") for step in steps):
            return [finding for finding in findings if finding.stated]
        said = "\n".join(t.fact.actual + t.fact.output for t in self._tests if t.fact)
        return [each for each in findings if each.stated or each.fact.actual not in said]

    def _enter_tests(self) -> None:
        for test in self._tests:
            name = self._entries.add(test.name, test.outcome, test.fact)
            if test.fact and not test.inherited:
                self._failures.add(replace(test.fact, test=name), test.frames)

    def _enter_findings(self) -> None:
        any_stated = any(finding.stated for finding in self._findings)
        for each in self._findings:
            fact = each.fact
            parts = (fact.where, fact.expected if each.stated else "", fact.actual)
            name = self._entries.add(finding_name(*map(self._scrub, parts)), "failed", fact)
            if each.stated or not any_stated:
                places = [each.location] if each.location else []
                self._complaints.add(replace(fact, test=name), places, in_order=each.stated)

    def _detail(self) -> Detail:
        if self._tests:
            return "tests"
        linters = [linter_called_by(step.call) is not None for step in self._evidence.steps]
        is_clean = bool(linters) and all(linters) and not self._failed
        return "findings" if self._findings or is_clean else "command"

    def _gaps(self) -> list[Gap]:
        evidence, exit_code = self._evidence, self._finished.exit_code
        if self._finished.timed_out:
            return [Gap("timed out", True)]
        gaps = gaps_in_runners(evidence.invocations)
        if not gaps and not 0 <= exit_code < _KILLED and not self._counts_failures():
            gaps.append(Gap("was cut short", True))
        if not gaps and evidence.gave_up and (self._findings or not evidence.invocations):
            gaps.append(Gap("gave up early", True, follows_a_failure=True))
        if evidence.findings.overflowed:
            gaps.append(Gap("has too many findings to name", True, follows_a_failure=True))
        if not self._failed or not (self._tests or self._findings):
            return gaps
        if evidence.other_failure and not any(each.problem for each in evidence.invocations):
            gaps.append(Gap(evidence.other_failure, False))
        if not self._tests and (evidence.crashed or evidence.raised.seen):
            gaps.append(Gap("raised an error", evidence.crashed))
        complaining = {linter_that_says(finding.fact.actual) for finding in self._findings}
        return gaps + gaps_in_steps(
            evidence.steps, self._invocations(), complaining, evidence.findings.content
        )

    def _counts_failures(self) -> bool:
        """Some runners exit with the number of tests that failed."""
        return self._finished.exit_code == sum(test.outcome == "failed" for test in self._tests)

    def _invocations(self) -> list[Invocation]:
        """Those heard, and one for whatever only a report tells of."""
        heard = list(self._evidence.invocations)
        reported = self._tests[sum(len(each.tests) for each in heard) :]
        if not reported:
            return heard
        unheard = {runner_called_by(step.call) for step in self._evidence.steps}
        runner = min(filter(None, unheard - {each.runner for each in heard}), default="report")
        return [*heard, Invocation(runner, [Test("", t.name, t.outcome) for t in reported])]

    def _fact_of_the_whole(self) -> Fact:
        finished = self._finished
        if finished.timed_out:
            return Fact(
                self._command, f"to end within {self._scene.seconds:g} seconds", "timed out"
            )
        ending = self._scrub(_last_lines(finished))
        while len(ending) > LONGEST_TEXT - 20:
            ending = ending.partition("\n")[2] or ending[-LONGEST_TEXT + 20 :]
        return Fact(self._command, "exit 0", f"exit {finished.exit_code}: {ending or 'no output'}")

    def _enter_command(self, detail: Detail, gaps: list[Gap], whole: Fact) -> dict[str, Gap | None]:
        if detail == "command" and not self._failed:
            self._entries.add(self._command, "passed")
        if not self._failed:
            return {}
        if detail == "command":
            return {self._entries.add(self._command, "failed", whole): None}
        entered: dict[str, Gap | None] = {}
        for gap in dict.fromkeys(gaps):
            reason = self._scrub(gap.reason)
            fact = replace(whole, actual=reason) if gap.follows_a_failure else whole
            entered[self._entries.add(f"{self._command} ({reason})", "failed", fact)] = gap
        return entered

    def _facts(
        self, gaps: list[Gap], whole: Fact, unexplained: dict[str, Gap | None]
    ) -> tuple[Fact, ...]:
        evidence = self._evidence
        if not self._failed and all(case.outcome != "failed" for case in evidence.cases):
            return ()
        lists = [self._failures, self._complaints]
        stated = any(finding.stated for finding in self._findings)
        if not stated and not any(test.fact for test in self._tests):
            lists.append(evidence.raised)
        facts = [self._entries.presentable(fact) for each in lists for fact in each.facts()]
        if self._rule.item_scope:
            gaps = [gap for gap in gaps if not gap.guessed]
        causes = [
            name
            for name, gap in unexplained.items()
            if gap and gap in gaps and not gap.follows_a_failure
        ]
        whole = replace(whole, test=next(iter(causes or unexplained), ""))
        # Faults in other files clear an item only if the tool got as far as looking at it.
        thorough = not any(gap.leaves_out for gap in gaps) and (self._tests or not evidence.crashed)
        cleared = thorough and any(each.any_in_a_file for each in lists)
        shows_the_cause = evidence.raised in lists and evidence.raised.seen
        if self._finished.timed_out or (causes and not shows_the_cause):
            facts.insert(0, whole)
        elif not facts and not cleared:
            facts = [whole]
        return bounded(facts, sum(each.unlisted for each in lists))

    def _digest(self, output: str) -> str:
        return hashlib.sha256(self._scrub(output).encode(errors="replace")).hexdigest()[:16]

    def _cannot_start(self, output: str) -> str | None:
        if not self._failed or any(test.outcome == "passed" for test in self._tests):
            return None
        failures = [test.fact.actual for test in self._tests if test.fact and not test.inherited]
        cause = missing_dependency(failures or [output], self._scene.directory)
        return cause and self._scrub(cause)


def _last_lines(finished: Finished) -> str:
    def ending(output: str) -> list[str]:
        lines = (line.rstrip() for line in output.split("\n") if not _NODE_FRAME.match(line))
        return list(filter(None, lines))[-_LAST_LINES:]

    out, err = ending(finished.stdout), ending(finished.stderr)
    share = _LAST_LINES // 2 if out and err else _LAST_LINES
    return "\n".join(out[-share:] + err[-share:]).replace(shell.NAME, "sh")
