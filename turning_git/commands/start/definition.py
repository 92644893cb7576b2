"""From an expression, flags and settings to the definition that a run freezes."""

from pathlib import Path

from msgspec.structs import replace

from turning_git.commands.start.agents import AgentChooser
from turning_git.commands.start.gate import gate_of, require_known_labels
from turning_git.commands.start.options import Options, budget_with, sandbox_of
from turning_git.coordinator.budget import require_within_turn_limit
from turning_git.errors import TurningError
from turning_git.language.parser import parse_with_goal
from turning_git.language.tree import Team, groups_in, leaves_of, team_around
from turning_git.modes.job_limits import require_jobs_fit
from turning_git.modes.reviews.review import FINDINGS, template_of
from turning_git.modes.reviews.selection import reviews_in
from turning_git.modes.team import TeamMode
from turning_git.record.definition import Budget, Definition
from turning_git.system.files import read_text
from turning_git.system.settings import Settings
from turning_git.system.templates import TURN_TEMPLATE, template
from turning_git.views.prompts.render import compiled
from turning_git.views.prompts.team import TEAM_TEMPLATE


def define(expression: str, options: Options, settings: Settings, checkout: Path) -> Definition:
    if options.is_shipped_team and options.reviews:
        expression = expression.replace(" p:", " t:")  # in a review they answer each other
    team = parse_with_goal(expression, options.goal)
    budget = budget_with(Budget(), options)
    require_within_turn_limit(team.turns, budget)
    chooser = AgentChooser(settings, checkout, options.agent)
    agents = {leaf.address: chooser.agent(leaf.model, leaf.label) for leaf in leaves_of(team)}
    rules = gate_of(options, checkout)
    require_known_labels(rules, team)
    if not rules and any(group.kind == "best" for group in groups_in(team)):
        hint = "add a check with --check CMD, or a gate with --gate FILE"
        raise TurningError("best(...) has no rule by which to choose", hint=hint)
    if options.jobs is not None:
        require_jobs_fit(TeamMode(), team, options.jobs)
    reviews = reviews_in(options.reviews, team)
    for address, agent in agents.items():
        if team_around(team, address).address in reviews:
            # In a review of its own, the protocol is the whole of a member's role.
            is_built_in = "root" in reviews and agent.role not in settings.agents
            agents[address] = replace(
                agent, access="read", role=None if is_built_in else agent.role
            )
    briefs = [*map(template_of, set(reviews.values())), FINDINGS] if reviews else []
    definition = replace(
        frozen(options, settings, checkout, TEAM_TEMPLATE, *briefs), reviews=reviews
    )
    definition = replace(
        definition, expression=expression, goal=team.goal or "", agents=agents, rules=rules
    )
    if options.until_pass and not definition.acceptance_rules:
        raise TurningError("--until-pass has no check to pass", hint="add one with --check CMD")
    if options.until_pass and options.all_rounds:
        raise TurningError("--until-pass and --all-rounds contradict each other", hint="give one")
    # A team such as plan-first has its rounds in its last member.
    last = team.members[-1]
    is_nested = (
        options.is_shipped_team
        and team.rounds == 1
        and isinstance(last, Team)
        and not last.is_group
    )
    return replace(
        definition,
        roles=chooser.roles_of(agents),
        until_pass=options.until_pass or (options.is_shipped_team and not options.all_rounds),
        rounds_of=last.address if is_nested and last.address not in reviews else team.address,
        critics_decide=True,
        jobs=options.jobs,
    )


def frozen(options: Options, settings: Settings, checkout: Path, *prompts: str) -> Definition:
    """The part of a definition that is the same in every mode."""
    templates = {name: template(name, checkout) for name in (TURN_TEMPLATE, *prompts)}
    if templates[TURN_TEMPLATE] != template(TURN_TEMPLATE, None):
        from turning_git.coordinator.attempt import interpreter  # slow: it imports every step

        interpreter.load(templates[TURN_TEMPLATE])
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
        serial_checks=settings.serial_checks,
        directory=options.directory or "",
        sandbox=sandbox_of(options, settings),
        declines_sandbox=options.sandbox is False,
        uses_forge=options.uses_forge,
        issue=options.issue_number,
        task=options.task,
    )
