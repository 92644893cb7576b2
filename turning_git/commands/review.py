"""`review`: the team that answers a question, and the branch that it is to read."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from dataclasses import replace as with_fields
from itertools import cycle
from pathlib import Path

from msgspec.structs import replace

from turning_git.commands.review_pull import PullUnderReview
from turning_git.commands.start.agents import AgentChooser
from turning_git.commands.start.create import create
from turning_git.commands.start.definition import define
from turning_git.commands.start.options import Options
from turning_git.coordinator.reporter import Reporter
from turning_git.errors import TurningError
from turning_git.modes.reviews.selection import protocol_named
from turning_git.record.agents import Agent
from turning_git.store.repository import Repository, RunRefs
from turning_git.store.reviewed_branch import branch_under_review
from turning_git.system.settings import load_settings
from turning_git.views.text import one_line

_LENSES = ("correctness", "simplicity", "operations")
_LONGEST_DIFF = 150_000


@dataclass(frozen=True, kw_only=True)
class ReviewOptions:
    mode: str = "debate"
    rounds: int = 3
    lenses: Sequence[str] = ()
    agents: Sequence[str] = ()
    diff: str | None = None
    pull: PullUnderReview | None = None


def start_review(
    question: str, review: ReviewOptions, options: Options, reporter: Reporter
) -> RunRefs:
    repository = Repository.discover(Path.cwd())
    settings = load_settings(repository.checkout)
    mode = protocol_named(review.mode)
    agents = review.agents or [
        options.agent
        or settings.default
        or AgentChooser(settings, repository.checkout, None).default_program()
    ]
    labels = review.lenses or (_LENSES if mode == "debate" else ("explorer", "explorer"))
    labels = [*labels, *(["editor"] if mode == "converge" else [])]
    if len(agents) > len(labels):
        hint = "name as many --lenses, or fewer agents"
        raise TurningError(f"there are {len(agents)} agents for {len(labels)} seats", hint=hint)
    seats = [f"{agent}:{label}" for agent, label in zip(cycle(agents), labels)]
    if mode == "converge" and len(seats) > 2:
        seats[:-1] = [f"p({', '.join(seats[:-1])})"]
    members = ", ".join(seats)
    goal = json.dumps(one_line(question, 200), ensure_ascii=False)
    expression = f"t({goal}, {review.rounds}, {members})"
    reporter.note(expression)
    # A review runs none of the project's commands: the code may be a stranger's.
    options = with_fields(
        options, goal=question, reviews=[f"root={mode}"], setup="", use_gate=False
    )
    if review.pull:
        options = with_fields(options, sandbox=options.sandbox is not False, uses_forge=True)
    definition = replace(define(expression, options, settings, repository.checkout), include="")
    if foreign := _foreign_code(repository, review, options):
        commit, material = foreign
        options = with_fields(options, base=commit, foreign=True)
        rooted = {
            at: _rooted(agent, repository.checkout) for at, agent in definition.agents.items()
        }
        definition = replace(definition, agents=rooted, material=material)
    return create(repository, definition, options, settings, reporter)


def _foreign_code(
    repository: Repository, review: ReviewOptions, options: Options
) -> tuple[str, str] | None:
    """Its commit, and what the reviewers are shown of it."""
    if review.pull:
        change = review.pull.change
        return change.commit, f"{review.pull.introduction}\n\n{_material(change.span, change.diff)}"
    if not review.diff:
        return None
    if options.base or options.dirty:
        raise TurningError("--diff names the code to review", hint="drop --base and --dirty")
    commit, diff = branch_under_review(repository, review.diff)
    return commit, _material(review.diff, diff)


def _rooted(agent: Agent, checkout: Path) -> Agent:
    """A script that the settings name is the user's own copy, not the branch's."""

    def is_script(position: int, word: str) -> bool:
        return (position > 0 or "/" in word) and len(word) < 256 and (checkout / word).is_file()

    def rooted(words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(str(checkout / w) if is_script(n, w) else w for n, w in enumerate(words))

    return replace(agent, command=rooted(agent.command), wrap=rooted(agent.wrap))


def _material(span: str, diff: str) -> str:
    cut = "\n[The diff is cut here. Read the remaining files in the worktree.]"
    return f"git diff {span}\n\n{diff[:_LONGEST_DIFF]}{cut if len(diff) > _LONGEST_DIFF else ''}"
