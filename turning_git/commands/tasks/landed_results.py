"""One task's final code is the next one's new base, so the checks need not run on it again."""

from dataclasses import dataclass

from turning_git.coordinator.verdict.rule_runs import RecordedRuns, rule_key
from turning_git.coordinator.writer.journal import Journal
from turning_git.gates.comparison.compare import RuleRun
from turning_git.record.definition import Definition
from turning_git.record.rules import Rule


@dataclass(frozen=True)
class LandedResults:
    tree: str
    runs: dict[tuple[str | None, ...], list[RuleRun]]

    @classmethod
    def of(cls, journal: Journal) -> "LandedResults":
        """Only of commands, since other rules look at what a run changed."""
        tree, definition = journal.state.code, journal.state.definition
        recorded = _recorded_in(journal)
        rules = (rule for rule in definition.acceptance_rules if rule.kind == "run")
        return cls(tree, {_key(r, definition): recorded.of(r, tree, "checkout") for r in rules})

    def hand_to(self, journal: Journal) -> None:
        """They enter its record with its next event."""
        definition, recorded = journal.state.definition, _recorded_in(journal)
        for rule in definition.acceptance_rules:
            if not recorded.on_base(rule, self.tree):
                for run in self.runs.get(_key(rule, definition), ()):
                    recorded.add(rule, self.tree, "checkout", run.result, run.foreign)


def _recorded_in(journal: Journal) -> RecordedRuns:
    return RecordedRuns(journal.log, journal.attached, journal.state.definition.sandbox)


def _key(rule: Rule, definition: Definition) -> tuple[str | None, ...]:
    """All but the code that a result depends on."""
    checkout = (definition.setup, definition.include, definition.directory)
    return rule_key(rule, definition.sandbox), *checkout
