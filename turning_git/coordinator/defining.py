"""From an expression, flags and settings to the definition that a run freezes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from turning_git.agents.costs import cost_caveat
from turning_git.agents.registry import harness_for
from turning_git.agents.resolution import resolve
from turning_git.errors import TurningError, nearest
from turning_git.gates.gate_file import parse_gate, rules_from_flags
from turning_git.language.parser import parse_with_goal
from turning_git.language.tree import Leaf, Team, leaves_of, parent_of, walk
from turning_git.modes.reviews.reviewing import FINDINGS, PROTOCOLS, template_of
from turning_git.modes.team import names_of
from turning_git.record.agents import Agent
from turning_git.record.definition import Budget, Definition
from turning_git.record.rules import Rule
from turning_git.system.files import read_text
from turning_git.system.settings import Settings
from turning_git.system.templates import role_texts, template
from turning_git.turn import cascade
from turning_git.views import envelope
from turning_git.views.rendering import compiled


@dataclass(frozen=True, kw_only=True)
class Options:
    """The flags of `turning start`."""

    goal: str | None = None
    name: str | None = None
    base: str | None = None
    dirty: bool = False
    agent: str | None = None
    setup: str | None = None
    checks: Sequence[str] = ()
    protect: Sequence[str] = ()
    gate: Path | None = None
    use_gate: bool = True
    reviews: Sequence[str] = ()
    foreign: bool = False
    """The base is somebody else's branch, whose settings must not be obeyed."""
    until_pass: bool = False
    max_turns: int | None = None
    max_usd: float | None = None
    max_tokens: int | None = None
    max_minutes: float | None = None


def define(expression: str, options: Options, settings: Settings, checkout: Path) -> Definition:
    team = parse_with_goal(expression, options.goal)
    budget = budget_with(Budget(), options)
    require_within_turn_limit(team.turns, budget)
    cast = Cast(settings, checkout, options.agent)
    agents = {leaf.address: cast.agent(leaf.model, leaf.label) for leaf in leaves_of(team)}
    rules = gate_of(options, checkout)
    _require_known_labels(rules, team)
    reviews = _reviews(options.reviews, team)
    for address, agent in agents.items():
        if parent_of(address) in reviews:
            # In a review of its own, the protocol is the whole of a member's role.
            is_built_in = "root" in reviews and agent.role not in settings.agents
            agents[address] = replace(
                agent, access="read", role=None if is_built_in else agent.role
            )
    briefs = [*map(template_of, set(reviews.values())), FINDINGS] if reviews else []
    definition = replace(
        frozen(options, settings, checkout, envelope.TEMPLATE, *briefs), reviews=reviews
    )
    definition = replace(
        definition, expression=expression, goal=team.goal or "", agents=agents, rules=rules
    )
    if options.until_pass and not definition.acceptance_rules:
        raise TurningError("--until-pass has no check to pass", hint="add one with --check CMD")
    return replace(definition, roles=cast.roles_of(agents))


def frozen(options: Options, settings: Settings, checkout: Path, *prompts: str) -> Definition:
    """The part of a definition that is the same in every mode."""
    templates = {name: template(name, checkout) for name in (cascade.TEMPLATE, *prompts)}
    cascade.load(templates[cascade.TEMPLATE])
    for prompt in prompts:
        compiled(prompt, templates[prompt])
    include = checkout / ".worktreeinclude"
    return Definition(
        expression="",
        goal="",
        agents={},
        roles={},
        rules=(),
        templates=templates,
        limits=settings.limits,
        budget=budget_with(Budget(), options),
        setup=settings.setup if options.setup is None else options.setup or None,
        notify=settings.notify,
        include=read_text(include) if include.is_file() else "",
        on_blocker=settings.on_blocker,
        judge=settings.judge,
        guard_checks=settings.guard_checks,
        until_pass=options.until_pass,
    )


class Cast:
    """Turns names into agents, under one set of settings."""

    def __init__(self, settings: Settings, checkout: Path, default: str | None) -> None:
        self._settings = settings
        self._default = default or settings.default
        own = {name: agent.role for name, agent in settings.agents.items() if agent.role}
        self._roles = role_texts(checkout) | own
        self._known: dict[tuple[str, str | None], Agent] = {}
        if self._default:
            self.agent(self._default)  # a misspelt name is an error even where nothing needs it

    def agent(self, model: str, label: str | None = None) -> Agent:
        if (model, label) not in self._known:
            self._known[model, label] = resolve(
                model,
                label,
                configured=self._settings.agents,
                default=self._default,
                roles=self._roles,
                path=os.environ.get("PATH", os.defpath),
            )
        return self._known[model, label]

    def default_program(self) -> str:
        """The agent program that plays a role when the settings name none."""
        path = os.environ.get("PATH", os.defpath)
        return resolve(
            "reviewer", None, configured={}, default=None, roles=["reviewer"], path=path
        ).harness

    def roles_of(self, agents: dict[str, Agent]) -> dict[str, str]:
        return {agent.role: self._roles[agent.role] for agent in agents.values() if agent.role}


def budget_with(budget: Budget, options: Options) -> Budget:
    given = {name: getattr(options, f"max_{name}") for name in Budget.__struct_fields__}
    for name, cap in given.items():
        if cap is not None and not 0 < cap < 10**15:
            raise TurningError(f"--max-{name} cannot be {cap}", hint="give a number above 0")
    return replace(budget, **{name: cap for name, cap in given.items() if cap is not None})


def require_within_turn_limit(turns: int, budget: Budget) -> None:
    if turns > budget.turns:
        count = f"{turns:,}" if turns < 10**15 else "far too many"
        raise TurningError(
            f"the schedule has {count} turns, and the limit is {budget.turns:,}",
            hint="use fewer rounds, or raise the limit with --max-turns",
        )


def cost_caveats(definition: Definition) -> list[str]:
    caveats = dict.fromkeys(filter(None, map(cost_caveat, definition.agents.values())))
    advice = "--max-tokens and --max-minutes are other caps"
    return [f"--max-usd counts only what is reported, and {caveat}; {advice}" for caveat in caveats]


def require_runnable(definition: Definition, directory: Path, env: dict[str, str]) -> None:
    for agent in set(definition.agents.values()):
        harness_for(agent.harness).check(agent, directory, env)


def protocol_named(typed: str) -> str:
    if typed.lower() not in PROTOCOLS:
        hint = f"{nearest(typed, PROTOCOLS)}the modes are {', '.join(PROTOCOLS)}"
        raise TurningError(f"there is no review mode {typed[:80]!r}", hint=hint)
    return typed.lower()


def _reviews(choices: Sequence[str], root: Team) -> dict[str, str]:
    """Each choice is LABEL or LABEL=MODE."""
    teams, found = [node for node in walk(root) if isinstance(node, Team)], {}
    for choice in choices:
        name, _, typed = choice.partition("=")
        mode = protocol_named(typed or "debate")
        named = [t for t in teams if name.lower() in (t.address, (t.label or t.address).lower())]
        if not named:
            known = [team.label or team.address for team in teams]
            hint = f"{nearest(name, known)}label one, as in t:audit(...), or give its address"
            raise TurningError(f"--review names no team: {name[:80]!r}", hint=hint)
        for team in named:
            sizes = PROTOCOLS[mode].SIZES
            if len(team.members) not in sizes or not all(isinstance(m, Leaf) for m in team.members):
                raise TurningError(
                    f"{team.address} cannot hold a {mode}",
                    hint=f"give it from {sizes[0]} to {sizes[-1]:,} agents, and no nested team",
                )
            found[team.address] = mode
    return found


def gate_of(options: Options, checkout: Path) -> tuple[Rule, ...]:
    default = checkout / ".turning" / "gate.md"
    path = options.gate or (default if options.use_gate and default.exists() else None)
    rules: tuple[Rule, ...] = ()
    if path:
        rules = parse_gate(
            read_text(path), str(path), quest=False, read=lambda name: read_text(checkout / name)
        )
    if options.gate and not rules:
        raise TurningError(f"{path} has no rules", hint="start each rule with a `## NAME` heading")
    taken = [rule.name for rule in rules]
    return rules + rules_from_flags(options.checks, options.protect, taken)


def _require_known_labels(rules: Sequence[Rule], team: Team) -> None:
    wanted = [rule for rule in rules if rule.turn_of]
    names = {name for leaf in leaves_of(team) for name in names_of(team, leaf)} if wanted else set()
    for rule in wanted:
        label = (rule.turn_of or "").lower()
        if label not in names and (guess := nearest(label, names)):
            raise TurningError(
                f"rule {rule.name!r} is for the turns of {rule.turn_of!r}, who is not in this team",
                hint=f"{guess}correct its `when`",
            )
