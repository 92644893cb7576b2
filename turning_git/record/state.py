"""Where a run stands. Only the fold changes it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct

from turning_git.language.tree import Team, ancestors, is_within
from turning_git.record import events as e
from turning_git.record.agents import Usage
from turning_git.record.definition import Budget, Definition
from turning_git.record.format.layout import WHOLE_CHANGE
from turning_git.record.items import Item
from turning_git.record.mode import Mode
from turning_git.record.names import Names
from turning_git.record.rules import Fact, Judgement, Rule
from turning_git.record.schedule import Schedule

if TYPE_CHECKING:
    from turning_git.record.groups import OpenGroup

Status = Literal[
    "ready",
    "running",
    "interrupted",
    "waiting",
    "halted",
    "needs_review",
    "completed",
    "failed",
    "cancelled",
]


class Result(Struct, frozen=True):
    """A judged attempt, as the team hears of it."""

    event: e.AttemptRecorded
    tries: int
    files: tuple[str, ...]
    file_count: int

    @property
    def seq(self) -> int:
        return self.event.seq


News = e.Message | e.MessageRejected | e.Artifact | Result | e.UserEdit | e.BranchMerged | e.Joined


class ChangeNote(NamedTuple):
    """A change to the code, and the file of the record that shows it."""

    seq: int
    author: str
    diff: str
    only_for: str = "root"
    not_for: str = ""

    def is_for(self, address: str) -> bool:
        is_meant = is_within(address, self.only_for) and not is_within(address, self.not_for)
        return is_meant and address != self.author


@dataclass(slots=True)
class Progress:
    """A turn that has begun and is not locked."""

    code_before: str
    work_before: str
    acceptance_before: Judgement
    attempts: int = 0
    tries: int = 0
    errors_in_a_row: int = 0
    feedback: Judgement | None = None
    answer: str = ""
    """The result that the feedback is about."""
    escalated: bool = False
    unreported: tuple[str, ...] = ()
    """Files changed by attempts that were never judged."""
    earlier_tries: int = 0
    """How many of the `tries` came before the item was last reopened, and so no longer count."""
    retried_by: str | None = None
    """The address of the agent that the user chose for it then."""
    draft: "Edits | None" = None
    """What its last attempt left, if that worked apart from the code."""

    @property
    def tries_used(self) -> int:
        return self.tries - self.earlier_tries


class Edits(Struct, frozen=True):
    """What became of an item's edits."""

    before: str
    after: str
    """The code as the item found it, and as it left it."""
    patch: str | None
    """The file of the record that has them, if they were set aside."""


class Outcome(Struct):
    state: e.Standing
    tries: int
    """Since it was last reopened."""
    address: str
    earlier_tries: int = 0
    attempts: int = 0
    answer: str = ""
    """Only an item keeps this and what follows."""
    facts: tuple[Fact, ...] = ()
    by_hand: bool = False
    """A person wrote the answer."""
    ruling: e.Ruling | None = None
    edits: Edits | None = None


class Session(Struct):
    id: str | None = None
    home: str | None = None
    meter: Usage = Usage()
    cursor: int = 0
    """The `seq` up to which this session has been told the news."""
    last_acted: int = 0
    """The same for the leaf, whether its agent or a person took the turn."""
    reconstructions: int = 0
    compacted: bool = False
    """It has only a summary of what it was told, and has had no cold envelope since."""
    began: int = 0
    """The `seq` of the last `attempt_started` with `new_session`."""
    exchanges: list[tuple[int, int]] = []
    """The turn and try of each judged attempt in this session."""


class ReviewPart(Struct, frozen=True):
    """A reviewer's turn that passed."""

    turn: int
    address: str
    messages: tuple[e.Message, ...]

    @property
    def main(self) -> e.Message:
        return self.messages[0]


class OpenRequest(Struct):
    message: e.Message
    owner: str
    code_changed: bool = False
    """Whether anybody but its sender has changed the code since."""


class Revision(Struct):
    event: e.RunRevised
    is_met: bool = False
    """Whether anything has come of it."""


class Fleet(Struct):
    """Of a run that is shared through a remote. Any stop ends both the queueing and the claim."""

    temporal: str | None = None
    queued: bool = False
    claim: e.RunClaimed | None = None
    last_worker: str | None = None


@dataclass
class State:
    started: e.RunStarted
    definition: Definition
    """As the user's amendments have left it."""
    base: e.Base
    base_checks: Judgement
    mode: Mode = field(compare=False)
    team: Team
    names: Names
    budget: Budget
    code: str
    work: str
    acceptance: Judgement
    """How the acceptance rules last fared."""
    accepted_code: str
    """The code that they ran on."""
    seq: int = 1
    last_at: str = ""
    """When the newest event was recorded."""
    base_seq: int = 1
    """The event that made `base` the base."""
    status: Status = "ready"

    items: list[Item] = field(default_factory=list)
    """A quest's list. Item N takes turn N."""
    next_turn: int = 1
    """The first turn that is not locked. Items that were put aside come last."""
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    standings: Counter[e.Standing] = field(default_factory=Counter)
    progress: dict[int, Progress] = field(default_factory=dict)
    carried: dict[int, Progress] = field(default_factory=dict)
    """What an item brings to its next attempt, if it was reopened, put aside or worked apart."""
    overturned: dict[int, Outcome] = field(default_factory=dict)
    """Of the items that a new gate reopened or a broken one halted on, until the next answer."""
    unpassed_edits: dict[int, list[Edits]] = field(default_factory=dict)
    """By turn, oldest first: edits that are still in the code although their item was reopened."""
    is_rejudge_due: bool = False
    put_aside: dict[int, e.ItemPutAside] = field(default_factory=dict)
    held_back: set[int] = field(default_factory=set)
    """Those that were put aside since the run last stopped. Only a later loop tries them again."""
    errors_in_a_row: int = 0
    """Whichever the turns. Attempts that were under way together count once."""
    last_error: int = 0
    """The `seq` of the last of those."""
    in_flight: dict[int, e.AttemptStarted] = field(default_factory=dict)
    sessions: dict[str, Session] = field(default_factory=dict)
    ever_passed: set[str] = field(default_factory=set)
    flaky: set[str] = field(default_factory=set)
    """The tests that have both passed and failed on some one tree."""
    changes: list[ChangeNote] = field(default_factory=list)
    whole_change: str = WHOLE_CHANGE
    """The file of the record that has the diff from the base."""
    member: str | None = None
    """The address of the member of a group whose view this is. None in the run's own state."""
    group: "OpenGroup | None" = None
    """The one that has started here and is not joined yet."""
    joins: list[e.Joined] = field(default_factory=list)
    releases: dict[int, list[tuple[str, int]]] = field(default_factory=dict)
    """By the `seq` of news: each member that it came out of, and the `seq` of that join."""
    disregarded: set[int] = field(default_factory=set)
    """The turns whose work is no part of this code, since another member's is."""
    not_joined: dict[str, str] = field(default_factory=dict)
    """By member, what it made that did not get through a join."""
    objections: dict[str, e.AttemptRecorded] = field(default_factory=dict)
    """By critic, the last report that asked for changes, unless it has approved since."""
    approved: str | None = None
    """The tree that a critic last approved."""
    dismissed: dict[str, e.Message] = field(default_factory=dict)
    """By a blocker's id, the answer that closed it with no change to the code."""
    round_doubts: tuple[e.LooseEnd, ...] = ()
    """What kept the code as it stands from completing, when it was judged between rounds."""
    amendments: list[tuple[tuple[Rule, ...], e.GateAmended]] = field(default_factory=list)
    """Each with the rules that it replaced."""
    quest_amendments: list[e.QuestAmended] = field(default_factory=list)
    last_actor: str | None = None
    code_before_interruption: str | None = None
    merged: str | None = None
    """A commit that somebody brought into the worktree, until the base has followed it."""
    conflicted: dict[int, e.MergeEvent] = field(default_factory=dict)
    """By the turn that was added to resolve its conflicts."""
    resumed_for_conflict: bool = False
    """The schedule was over, and will be again once the conflicts have had their turns."""
    revisions: list[Revision] = field(default_factory=list)
    shared: list[e.RunLanded | e.BranchMerged] = field(default_factory=list)
    """The moments at which the run and some branch held the same work."""
    landing_bases: dict[int, e.Base] = field(default_factory=dict)
    """The base at each landing, by the landing's `seq`."""
    unrecorded: tuple[str, ...] = ()
    left_out: dict[str, e.LeftOut] = field(default_factory=dict)
    """By commit, until the code holds its changes."""
    agent_settings: tuple[str, ...] = ()
    checkout_changes: list[e.CheckoutChanged] = field(default_factory=list)
    """Each with the turn in which it was noticed."""

    news: list[News] = field(default_factory=list)
    messages: dict[str, e.Message] = field(default_factory=dict)
    message_number: int = 1
    """The next message's."""
    message_stride: int = 1
    """Members of a group use numbers in turn, so that none depends on who is quickest."""
    requests: dict[str, OpenRequest] = field(default_factory=dict)
    unheard: list[e.MessageRejected] = field(default_factory=list)
    """Rejections that the sender has neither been told of nor mended."""
    parts: list[ReviewPart] = field(default_factory=list)
    steers: list[e.Message] = field(default_factory=list)
    decisions: list[e.Message] = field(default_factory=list)
    artifacts: dict[str, list[e.Artifact]] = field(default_factory=dict)
    artifact_spellings: set[str] = field(default_factory=set)
    receipts: dict[str, list[e.Message | e.MessageRejected | e.Artifact]] = field(
        default_factory=dict
    )
    """What came of each claimed file, by the claim's name and by its digest."""

    tokens: int | None = None
    cached_tokens: int | None = None
    cost_usd: float | None = None
    cost_is_estimated: bool = False
    seconds: float = 0
    unmetered: int = 0
    """Attempts that were cut off before they could report anything that they had used."""

    schedule_over: bool = False
    stuck: bool = False
    judged_after: int = 0
    """No early stop is due before more turns than this are done."""
    last_news_turn: int = 0
    """The last turn in or before which the code changed, or somebody sent a message."""
    stop: e.RunWaiting | e.RunHalted | None = None
    ending: e.Ending | None = None
    landed: e.RunLanded | None = None
    pull_request: e.PullRequestUpdated | None = None
    published: e.BacklogPublished | None = None
    follow_ups: list[e.FollowUpStarted] = field(default_factory=list)
    unanswered: e.FollowUpStarted | None = None
    cancellation: e.RunCancelled | None = None
    fleet: Fleet | None = None

    @property
    def run(self) -> str:
        return self.started.run

    @property
    def whole_run(self) -> "State":
        return self

    def seen_by(self, address: str | None) -> "State":
        """This state, or that of the innermost member of an open group that holds the address."""
        for member in self.group.members if self.group and address else ():
            if is_within(address or "", member.address):
                return member.seen_by(address)
        return self

    def with_members(self) -> Iterator["State"]:
        """This state, and every one that has branched from it and is not joined yet."""
        yield self
        for member in (self.group.start, *self.group.members) if self.group else ():
            yield from member.with_members()

    def heard_at(self, news: News, address: str | None = None) -> int:
        """The `seq` at which news could first reach an agent; by default, the last to get it."""
        joins = self.releases.get(news.seq, ())
        outside = (seq for member, seq in joins if not is_within(address or "", member))
        return max(outside, default=news.seq)

    @property
    def open_requests(self) -> dict[str, OpenRequest]:
        """With those that the members of an open group have made."""
        if not self.group:
            return self.requests
        return {id_: r for state in self.with_members() for id_, r in state.requests.items()}

    @property
    def next_message_id(self) -> str:
        return f"m{self.message_number}"

    @property
    def due_turn(self) -> int | None:
        return self.next_turn if self.turns_done < self.turns_total else None

    @property
    def due_group(self) -> Team | None:
        """The group that must start before the next turn can."""
        turn = self.due_turn
        if self.group or turn is None or turn in self.conflicted or self.mode.has_items:
            return None
        around = ancestors(self.team, self.schedule.slot_at(turn).leaf.address)
        inside = (outer for outer in around if is_within(outer.address, self.member or "root"))
        return next((outer for outer in inside if outer.is_group), None)

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.team, {turn: m.resolver or "" for turn, m in self.conflicted.items()})

    @property
    def has_passed(self) -> bool:
        """With or without doubts."""
        return self.status in ("completed", "needs_review")

    @property
    def has_landed(self) -> bool:
        """Whether the work has, as it now is."""
        return self.landed is not None and self.landed.work == self.work

    @property
    def has_conflict(self) -> bool:
        """Whether a turn for resolving one is still to come."""
        return max(self.conflicted, default=0) >= self.next_turn

    @property
    def diff_start(self) -> str | None:
        """The commit before all that `land` would commit, which includes what --dirty took in."""
        is_only_ours = self.started.stacked_on or "root" in self.definition.reviews
        return self.base.commit if is_only_ours else self.base.head

    @property
    def planned_done(self) -> int:
        """The turns that are done, less those that were added."""
        return self.schedule.planned(self.turns_done)

    @property
    def repeating(self) -> tuple[Team, int]:
        """The team whose rounds count, and the number of turns before its first."""
        last = self.team.members[-1]
        if isinstance(last, Team) and last.address == self.definition.rounds_of:
            return last, self.team.turns - last.turns
        return self.team, 0

    @property
    def turns_done(self) -> int:
        return len(self.outcomes)

    @property
    def turns_total(self) -> int:
        return self.mode.turns_total(self)

    @property
    def turns_known(self) -> int:
        """`turns_total`, as far as an agent may know."""
        return self.turns_total

    @property
    def current_turn(self) -> int:
        """The turn under way, or else the one that comes next."""
        return next(iter(self.in_flight), self.next_turn)

    @property
    def acting(self) -> str | None:
        return next((attempt.address for attempt in self.in_flight.values()), None)

    @property
    def settled(self) -> tuple[str, str]:
        """The tree and work commit without the edits of an item that has not passed yet."""
        pending = next(iter(self.progress.values()), None) if self.mode.holds_edits else None
        return (pending.code_before, pending.work_before) if pending else (self.code, self.work)

    @property
    def standing_objections(self) -> list[e.AttemptRecorded]:
        """The reports that asked for changes to the code as it now is."""
        reports = self.objections.values()
        return [r for r in reports if r.critique and r.critique.tree == self.code]

    @property
    def cap_reached(self) -> tuple[str, float, float] | None:
        """The name of a budget that is spent, the amount used, and the cap."""
        spent = {"usd": self.cost_usd, "tokens": self.tokens, "minutes": self.seconds / 60}
        for name, amount in spent.items():
            cap = getattr(self.budget, name)
            if cap is not None and amount is not None and amount >= cap:
                return name, amount, cap
        return None

    @property
    def usd_left(self) -> float | None:
        return None if self.budget.usd is None else self.budget.usd - (self.cost_usd or 0)

    @property
    def edited_since_verdict(self) -> bool:
        return self.ending is not None and self.ending.tree != self.code

    def has_the_floor(self, address: str, turn: int) -> bool:
        """Whether it is acting, or was when its turn was cut short."""
        if turn in self.in_flight:
            return self.in_flight[turn].address == address
        return turn in self.progress and self.last_actor == address

    def tries_of(self, turn: int) -> int:
        """All that it has had, which is how their files are numbered."""
        outcome = self.outcomes.get(turn)
        return outcome.earlier_tries + outcome.tries if outcome else self.progress_of(turn).tries

    def is_open(self, turn: int) -> bool:
        """Whether this loop may make an attempt at it."""
        return turn not in self.outcomes and turn not in self.held_back

    def session_of(self, address: str) -> Session:
        return self.sessions.get(address) or Session()

    def progress_of(self, turn: int) -> Progress:
        if turn in self.carried:
            return replace(self.carried[turn], code_before=self.code, work_before=self.work)
        return self.progress.get(turn) or Progress(self.code, self.work, self.acceptance)
