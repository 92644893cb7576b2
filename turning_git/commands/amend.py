"""`resume --check`: the user's recorded change to a run's gate, or to its sandbox."""

import re
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from turning_git.commands.start.gate import gate_of, require_known_labels, with_comparisons
from turning_git.commands.start.options import Options, sandbox_of
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.event_loop import run_event_loop
from turning_git.coordinator.recovery import open_context, record_hand_edits
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.trust import grant_trust
from turning_git.coordinator.verdict.acceptance import judge_after_turn
from turning_git.coordinator.verdict.base import judge_base
from turning_git.coordinator.verdict.judged_tree import JudgedTree
from turning_git.coordinator.verdict.rule_runs import RuleRunner
from turning_git.coordinator.writer.lock import open_journal, take_lock
from turning_git.errors import Refused, TurningError
from turning_git.gates.parser.gate_file import rules_from_flags
from turning_git.gates.scene import CannotRun
from turning_git.record.definition import Definition, Sandbox
from turning_git.record.events import GateAmended
from turning_git.record.rules import Rule
from turning_git.record.state import State
from turning_git.store.repository import RunRefs
from turning_git.system.sandbox.probe import require_sandbox
from turning_git.system.settings import load_settings

FROM_FLAG = re.compile(r"(check|protect|quick-check)(-[0-9]+)?")


def amends_gate(options: Options) -> bool:
    flags = (options.checks, options.gate, options.no_new_failures, options.prove)
    return any(flags) or options.sandbox is not None


def amend_gate(refs: RunRefs, options: Options, reporter: Reporter, *, trust: bool) -> None:
    with open_journal(take_lock(refs), reporter) as journal:
        state = journal.state
        amended = replace(
            state.definition,
            rules=_amended(state, options, refs.repository.checkout),
            sandbox=_sandbox(state, options, refs.repository.checkout),
            task=options.task or state.definition.task,
        )
        if amended == state.definition:
            return
        has_new_rules = amended.rules != state.definition.rules
        if (state.landed and has_new_rules) or state.status == "cancelled":
            what = "has landed" if state.landed else "was cancelled"
            hint = "start a new run, or `turning fork` this one"
            raise Refused(f"run {state.run!r} {what}, so its gate cannot change", hint=hint)
        require_sandbox(amended)
        with open_context(journal, trust=trust) as context:
            record_hand_edits(context.main)
            run_event_loop(context, partial(_record, amended))


def _sandbox(state: State, options: Options, checkout: Path) -> Sandbox | None:
    if options.sandbox is False and state.definition.sandbox:
        raise TurningError(
            f"run {state.run!r} is in the sandbox, and never goes on without it",
            hint="widen `sandbox` in the settings and use `turning resume --sandbox`, "
            "or start a new run with --no-sandbox",
        )
    if options.sandbox:
        return sandbox_of(options, load_settings(checkout))
    return state.definition.sandbox


def _amended(state: State, options: Options, checkout: Path) -> tuple[Rule, ...]:
    """--check replaces the rules that --check made, and --gate those that a gate file did."""
    old = state.definition.rules
    # Format 1 does not say where a rule came from, so the name must fit too.
    named = (FROM_FLAG.fullmatch(rule.name) for rule in old if not rule.from_file)
    flags = {found[0]: found[1] for found in named if found}
    commands = [rule for rule in state.definition.acceptance_rules if rule.kind == "run"]
    prove = any(rule.prove for rule in commands)
    rules = tuple(rule for rule in old if rule.name not in flags)
    if options.gate:
        if state.mode.has_items:
            hint = "edit the quest's file, then run `turning scan --update`"
            raise TurningError("--gate cannot replace the gate of a quest", hint=hint)
        rules = gate_of(Options(gate=options.gate), checkout)
        require_known_labels(rules, state.team)
    dropped = {rule.name for rule in rules} | {
        n for n in flags if flags[n] == "check" and options.checks
    }
    rules += tuple(rule for rule in old if rule.name in flags and rule.name not in dropped)
    added = rules_from_flags(options.checks, (), [rule.name for rule in rules])
    # A new command is held to what the old ones were.
    tolerate = bool(commands) and all(rule.tolerate_base for rule in commands)
    if added:
        added = with_comparisons(added, tolerate=tolerate, prove=prove)
    names = {rule.name for rule in (*rules, *added)}
    rules = tuple(
        replace(r, supersedes=tuple(n for n in r.supersedes if n in names)) for r in rules
    )
    rules += added
    # No amendment lets a run off its proof.
    prove = options.prove or (prove and not any(rule.prove for rule in rules))
    return with_comparisons(rules, tolerate=options.no_new_failures, prove=prove)


async def _record(definition: Definition, context: RunContext) -> None:
    context.journal.add(await judged_amendment(definition, context))
    grant_trust(context.journal)
    context.journal.flush()


async def judged_amendment(definition: Definition, context: RunContext) -> GateAmended:
    state, journal, base = context.state, context.journal, context.state.base.tree
    sandbox = definition.sandbox if definition.sandbox != state.definition.sandbox else None
    context.main.runner.confine(sandbox)
    runner, criteria = RuleRunner(context.main, state.code, definition), definition.acceptance_rules
    if criteria:
        journal.reporter.note("running the checks on the base")
    try:
        unrun = [rule for rule in criteria if not runner.recorded.on_base(rule, base)]
        await runner.run(unrun, base, "worktree" if state.code == base else definition.judge)
        base_checks = acceptance = judge_base(criteria, base, runner.recorded, journal.reporter)
        if state.code != base and state.mode.checks_every_change:
            acceptance = await judge_after_turn(
                JudgedTree(context.main, state.code, state.code, definition)
            )
    except CannotRun as error:
        raise TurningError(f"{error}, so the gate stays as it was", hint=error.hint) from None
    return GateAmended(
        rules=definition.rules,
        sandbox=sandbox,
        task=definition.task if definition.task != state.definition.task else None,
        base_checks=base_checks,
        acceptance=acceptance,
    )
