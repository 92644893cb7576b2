"""The events of a run. Their names and fields are the record's format."""

from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct, field

from turning_git.errors import TurningError
from turning_git.record.agents import Agent, Failure, Usage
from turning_git.record.definition import Budget, Definition, Sandbox, Task
from turning_git.record.items import Item
from turning_git.record.rules import Check, Fact, Judgement, Rule, Verdict

FORMAT = 2
USER = "user"

Kind = Literal["update", "question", "answer", "blocker", "decision", "handoff", "ack", "steer"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Driver = Literal["loop", "submit", "scan"]
Standing = Literal["TODO", "PASS", "REVIEW", "SKIPPED", "BLOCKED", "UNCHECKED", "DONE"]
STANDINGS: tuple[Standing, ...] = get_args(Standing)


class CommitText(Struct, frozen=True):
    """The words of a work commit or a tag. Its id depends on them, so the event keeps them."""

    author: str
    email: str
    message: str


class Change(Struct, frozen=True):
    """New code: its tree, and the commit of the work branch that holds it."""

    tree: str
    files: tuple[str, ...]
    """The first few of the `count` paths that changed."""
    count: int
    folded: tuple[str, ...] = ()
    """The subjects of commits that the agent made itself."""
    commit: str = ""
    text: CommitText | None = None
    """None in format 1, where it follows from the event."""


class Critique(Struct, frozen=True):
    """The verdict at the end of a report, and the code that it is about."""

    verdict: Literal["approve", "changes"]
    tree: str


class LeftOut(Struct, frozen=True, kw_only=True):
    """Changes that a commit made in the worktree holds, and that the files did not show."""

    commit: str
    subject: str
    files: tuple[str, ...]
    """The first few of the `count` paths."""
    count: int
    before: str
    after: str
    """Trees of those paths alone. No branch holds them, so git may drop them."""
    patch: str | None
    rejected: bool = False
    """It came with edits that were not to be kept anyway."""


class Base(Struct, frozen=True):
    """The code from which a run's change counts."""

    head: str | None
    """The user's commit. It differs from `commit` if that had to be made, as for `--dirty`."""
    commit: str
    tree: str


class Conflict(Struct, frozen=True):
    path: str
    why: str
    """In git's words."""
    hunks: str
    """Both sides, between their markers. Empty for a conflict that has none, such as a deletion."""
    blob: str | None
    """What the merge left at the path."""


class Claim(Struct, frozen=True):
    """The file that an event came from. It is what makes intake exactly once."""

    name: str
    file: str
    digest: str | None = None


class Feedback(Struct, frozen=True, omit_defaults=True):
    """Outside text: something on a pull request that calls for work."""

    key: str
    kind: Literal["comment", "ci", "conflict"]
    sender: str = field(name="from")
    body: str
    url: str = ""
    where: str = ""
    """The file and line that it is about."""
    diff: str = ""
    thread: str | None = None


class Event(Struct, frozen=True, kw_only=True, tag_field="type"):
    seq: int = 0
    at: str = ""

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def actor(self) -> str | None:
        """The address of the agent that it is about, or the user, if it names either."""
        return getattr(self, "address", None) or getattr(self, "sender", None)

    @property
    def concerns(self) -> str | None:
        """The address that decides which member of a group under way it belongs to, if any."""
        return getattr(self, "member", None) or self.actor

    @property
    def second_parent(self) -> str | None:
        """Of its commits, so that the log alone holds every base."""
        return None


class RunStarted(Event, frozen=True, kw_only=True, tag="run_started"):
    format: int = FORMAT
    run: str
    id: str
    definition: Definition
    base: str
    head: str | None
    """The user's commit. It differs from `base` if that had to be made, as for `--dirty`."""
    tree: str
    base_checks: Judgement
    forked_from: str | None = None
    branch: str | None = None
    """The one that `--base` named, or else the user's. Older runs have none."""
    stacked_on: str | None = None
    """The run whose code is the base."""


class CodeEvent(Event, frozen=True, kw_only=True):
    """An event that looked at the files."""

    change: Change | None = None
    set_aside: tuple[str, ...] = ()
    """The first few of the paths whose edits are in a patch instead of the code."""
    unrecorded: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    merged: str | None = None
    """A commit that somebody merged into the worktree, or moved it to."""
    left_out: tuple[LeftOut, ...] = ()
    taken_in: tuple[str, ...] = ()
    """The commits of earlier `left_out` entries whose changes the code now holds."""
    agent_settings: tuple[str, ...] = ()
    """The first few of the agent programs' settings that now differ from the base's."""


class AttemptStarted(Event, frozen=True, kw_only=True, tag="attempt_started"):
    turn: int
    attempt: int
    address: str
    item: str | None = None
    new_session: bool = False
    """Its agent begins a session, under an id that no earlier attempt was given."""
    apart: bool = False
    """It edits a job's own copy of the code, and the edits enter the code only if it passes."""


class AttemptRecorded(CodeEvent, frozen=True, kw_only=True, tag="attempt_recorded"):
    turn: int
    attempt: int
    address: str
    item: str | None = None
    driver: Driver
    verdict: Verdict
    state: Standing
    root_cause: str | None = None
    facts: tuple[Fact, ...] = ()
    passed: tuple[str, ...] = ()
    """The rules that ran and did not fire."""
    part: tuple[str, ...] = ()
    """In a review, the messages that the gate accepted as this turn's part."""
    acceptance: Judgement | None = None
    critique: Critique | None = None
    failure: Failure | None = None
    result: str = ""
    saw: int
    """The `seq` that the envelope was composed at."""
    session: str | None = None
    home: str | None = None
    """Stands for the machine and directory that hold the session."""
    usage: Usage = Usage()
    meter: Usage = Usage()
    compacted: bool = False
    """The session's history was replaced by a summary, so its next envelope is cold."""
    seconds: float = 0
    edits_on: str | None = None
    """If it worked apart, the code that its edits are on top of. Its patch is made from that."""

    @property
    def judgement(self) -> Judgement:
        return Judgement(self.verdict, self.root_cause, self.facts)


class AttemptInterrupted(CodeEvent, frozen=True, kw_only=True, tag="attempt_interrupted"):
    turn: int
    attempt: int
    address: str
    item: str | None = None
    usage: Usage = Usage()
    """What the agent had reported by then."""
    meter: Usage = Usage()
    compacted: bool = False
    seconds: float = 0


class CheckoutChanged(Event, frozen=True, kw_only=True, tag="checkout_changed"):
    """How the user's own checkout changed during a turn, whoever changed it."""

    turn: int
    files: tuple[str, ...] = ()
    """The first few of the `count` paths."""
    count: int = 0
    branches: tuple[str | None, str | None] | None = None
    """Before and after, if they differ. None stands for a detached HEAD."""
    commits: tuple[str | None, str | None] | None = None
    """HEAD before and after, if they differ."""


class UserEdit(CodeEvent, frozen=True, kw_only=True, tag="user_edit"):
    discard: bool = False
    member: str | None = None
    """Of a group, if it was in that member's workspace."""


class MergeEvent(CodeEvent, frozen=True, kw_only=True):
    name: str
    """Of what came in."""
    conflicts: tuple[Conflict, ...] = ()
    resolver: str | None = None
    """Who resolves them, in a turn that is added to the schedule as `resolving_turn`."""
    resolving_turn: int | None = None


class BranchMerged(MergeEvent, frozen=True, kw_only=True, tag="branch_merged"):
    commit: str
    base: Base | None = None
    """The new base, if it moves."""
    base_checks: Judgement | None = None
    subjects: tuple[str, ...] = ()
    """Of the newest commits that came in."""

    @property
    def second_parent(self) -> str | None:
        return self.base.commit if self.base else None


class GroupStarted(Event, frozen=True, kw_only=True, tag="group_started"):
    group: str
    turn: int
    """Its first."""

    @property
    def concerns(self) -> str:
        return self.group


class MemberConflicted(MergeEvent, frozen=True, kw_only=True, tag="member_conflicted"):
    """The code that a member's work must go onto was merged into that work, with conflicts."""

    member: str
    onto: str
    """The tree that came in."""


class Candidate(Struct, frozen=True, kw_only=True):
    """A row of the ranking of a `best` group."""

    address: str
    verdict: Verdict
    doubts: tuple[str, ...]
    others_tests: tuple[int, int] | None = None
    """How many of the other candidates' new tests it passes, of how many. None if not tried."""
    lines: int
    """Added and removed."""
    tree: str


class Joined(CodeEvent, frozen=True, kw_only=True, tag="joined"):
    group: str
    first_turn: int
    turn: int
    """The last that its members took."""
    kept: tuple[str, ...]
    """The members whose work is in the code."""
    unresolved: dict[str, tuple[str, ...]] = {}
    """The members whose work was left out, each with the files that still conflicted."""
    chosen: str | None = None
    ranking: tuple[Candidate, ...] = ()
    acceptance: Judgement | None = None

    @property
    def concerns(self) -> str:
        return self.group


class Attached(Struct, frozen=True):
    name: str
    version: int
    tag: str


class Message(Event, frozen=True, kw_only=True, tag="message"):
    id: str
    sender: str = field(name="from")
    kind: Kind
    to: tuple[str, ...]
    body: str
    turn: int
    reply_to: str | None = None
    owner: str | None = None
    due: str | None = None
    needs_reply: bool = False
    closes: bool = False
    out_of_turn: bool = False
    artifacts: tuple[Attached, ...] = ()
    data: dict[str, Any] = {}
    extra: dict[str, Any] = {}
    claim: Claim | None = None


class MessageRejected(Event, frozen=True, kw_only=True, tag="message_rejected"):
    sender: str = field(name="from")
    turn: int
    reason: str
    hint: str
    original: str
    """How the file began. Its bytes are kept beside the events."""
    whole: bool = True
    """False if the file was too large for that, and so stays on disk."""
    claim: Claim


class Artifact(Event, frozen=True, kw_only=True, tag="artifact"):
    name: str
    version: int
    tag: str
    sender: str = field(name="from")
    turn: int
    digest: str
    size: int
    claim: Claim | None = None
    text: CommitText | None = None


class SessionReconstructed(Event, frozen=True, kw_only=True, tag="session_reconstructed"):
    address: str
    reason: str
    usage: Usage = Usage()
    """What the attempt had used when it found the old session unfit."""


class ItemsAdded(Event, frozen=True, kw_only=True, tag="items_added"):
    items: tuple[Item, ...]


class ItemsCorrected(Event, frozen=True, kw_only=True, tag="items_corrected"):
    items: dict[int, Item]
    """By turn, each in place of the item that had it."""


class ItemVerdict(Struct, frozen=True, omit_defaults=True):
    turns: tuple[int, ...]
    """Of all the items that fared alike."""
    state: Standing
    root_cause: str | None = None
    facts: tuple[Fact, ...] = ()


class ItemsJudged(Event, frozen=True, kw_only=True, tag="items_judged"):
    """By the gate alone: from the items themselves, or from answers that were recorded earlier."""

    verdicts: tuple[ItemVerdict, ...]

    @property
    def by_turn(self) -> dict[int, ItemVerdict]:
        return {turn: verdict for verdict in self.verdicts for turn in verdict.turns}


class ItemsReopened(Event, frozen=True, kw_only=True, tag="items_reopened"):
    turns: tuple[int, ...]
    agent: str | None = None
    """The address of the one that takes them, if not the quest's own."""


class ItemPutAside(CodeEvent, frozen=True, kw_only=True, tag="item_put_aside"):
    turn: int
    item: str
    cause: str


class EditsApproved(CodeEvent, frozen=True, kw_only=True, tag="edits_approved"):
    """Edits that were set aside for review join the code."""

    items: tuple[str, ...]


class EditsTakenOut(CodeEvent, frozen=True, kw_only=True, tag="edits_taken_out"):
    """The edits with which a reopened item had passed leave the code, for a patch."""

    turn: int
    item: str


class RejudgeRequested(Event, frozen=True, kw_only=True, tag="rejudge_requested"):
    """The quest gets no verdict until its answers have been held to the gate again."""


class RejudgeFinished(Event, frozen=True, kw_only=True, tag="rejudge_finished"):
    pass


class QuestAmended(Event, frozen=True, kw_only=True, tag="quest_amended"):
    """Each field replaces that of the definition, or of its quest."""

    task: str
    manual: str
    goal: str
    expression: str
    agents: dict[str, Agent]
    roles: dict[str, str]


class LimitsChanged(Event, frozen=True, kw_only=True, tag="limits_changed"):
    budget: Budget


class Ruling(Event, frozen=True, kw_only=True, tag="ruling"):
    approved: bool
    turn: int | None = None
    """None rules on the run as a whole."""
    item: str | None = None
    note: str = ""
    answer: str | None = None
    """The person's own, which has passed the gate, in place of the item's."""


class RunWaiting(Event, frozen=True, kw_only=True, tag="run_waiting"):
    reason: Literal["paused", "human", "blocker", "sample"]
    detail: str


class RunHalted(Event, frozen=True, kw_only=True, tag="run_halted"):
    reason: Literal["breaker", "budget", "login", "unknown_model", "gate", "setup", "put_aside"]
    detail: str
    hint: str


class ScheduleExhausted(Event, frozen=True, kw_only=True, tag="schedule_exhausted"):
    turns: int


class ScheduleStopped(Event, frozen=True, kw_only=True, tag="schedule_stopped"):
    turns: int
    stuck: bool = False
    """It stopped because nothing was changing, and not because it was done."""


class LooseEnd(Struct, frozen=True):
    what: str
    owner: str = USER


class Ending(Event, frozen=True, kw_only=True):
    """A verdict on the whole run, and the code that it is about."""

    verdict: Verdict
    root_cause: str | None = None
    facts: tuple[Fact, ...] = ()
    checks: tuple[Check, ...] = ()
    doubts: tuple[LooseEnd, ...] = ()
    """What keeps a pass from counting without a person's word."""
    ruled: bool = False
    tree: str
    commit: str

    @property
    def judgement(self) -> Judgement:
        return Judgement(self.verdict, self.root_cause, self.facts, self.checks)


class RunCompleted(Ending, frozen=True, kw_only=True, tag="run_completed"):
    pass


class RunFailed(Ending, frozen=True, kw_only=True, tag="run_failed"):
    pass


class ReviewRequested(Ending, frozen=True, kw_only=True, tag="review_requested"):
    pass


class RoundJudged(Event, frozen=True, kw_only=True, tag="round_judged"):
    """The run was judged between two rounds, and would not have completed."""

    judgement: Judgement
    doubts: tuple[LooseEnd, ...]
    tree: str


class GateAmended(Event, frozen=True, kw_only=True, tag="gate_amended"):
    rules: tuple[Rule, ...]
    """The whole gate from now on."""
    sandbox: Sandbox | None = None
    """The sandbox from now on, if that changes."""
    task: Task | None = None
    """The task as its plan now has it, if an edit to the plan made this amendment."""
    base_checks: Judgement
    acceptance: Judgement
    """How the code fares under it."""


class RunExtended(Event, frozen=True, kw_only=True, tag="run_extended"):
    rounds: int


class RunRevised(Event, frozen=True, kw_only=True, tag="run_revised"):
    text: str
    rounds: int
    feedback: tuple[Feedback, ...] = ()
    """With this, the text is our own and not the user's."""


class PullRequestUpdated(Event, frozen=True, kw_only=True, tag="pull_request_updated"):
    number: int
    url: str
    branch: str
    target: str
    commit: str
    """The tip of its branch, which holds the run's code."""
    state: Literal["open", "draft", "merged", "closed"]


class BacklogPublished(Event, frozen=True, kw_only=True, tag="backlog_published"):
    """The branch on which this task landed has a pull request, which is not the run's own."""

    url: str


class FollowUpStarted(Event, frozen=True, kw_only=True, tag="follow_up_started"):
    feedback: tuple[Feedback, ...]
    left_out: int = 0
    """The comments of people who are not trusted."""


class FollowUpAnswered(Event, frozen=True, kw_only=True, tag="follow_up_answered"):
    reply: str


class RunLanded(Event, frozen=True, kw_only=True, tag="run_landed"):
    branch: str
    commit: str
    work: str
    forced: bool = False


class RunCancelled(Event, frozen=True, kw_only=True, tag="run_cancelled"):
    pass


class FleetEvent(Event, frozen=True, kw_only=True):
    inherited: bool = False
    """It came with a fork, and so is about another run."""


class RunQueued(FleetEvent, frozen=True, kw_only=True, tag="run_queued"):
    temporal: str


class RunClaimed(FleetEvent, frozen=True, kw_only=True, tag="run_claimed"):
    worker: str
    assigned: str | None = None
    """When Temporal gave the run to this worker. None for a plain `resume`."""


Stop = RunWaiting | RunHalted
AnyEvent = (
    RunStarted
    | AttemptStarted
    | AttemptRecorded
    | AttemptInterrupted
    | CheckoutChanged
    | UserEdit
    | BranchMerged
    | GroupStarted
    | MemberConflicted
    | Joined
    | Message
    | MessageRejected
    | Artifact
    | SessionReconstructed
    | ItemsAdded
    | ItemsCorrected
    | ItemsJudged
    | ItemsReopened
    | ItemPutAside
    | EditsApproved
    | EditsTakenOut
    | RejudgeRequested
    | RejudgeFinished
    | QuestAmended
    | LimitsChanged
    | Ruling
    | RunWaiting
    | RunHalted
    | ScheduleExhausted
    | ScheduleStopped
    | RunCompleted
    | RunFailed
    | ReviewRequested
    | RoundJudged
    | GateAmended
    | RunExtended
    | RunRevised
    | PullRequestUpdated
    | BacklogPublished
    | FollowUpStarted
    | FollowUpAnswered
    | RunLanded
    | RunCancelled
    | RunQueued
    | RunClaimed
)


class Header(Struct):
    """The part of the first event that every format keeps."""

    at: str
    format: int


class DamagedRecord(TurningError):
    exit_code = 4

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"the record is damaged: {cause}", hint="`turning verify` names the first bad commit"
        )


_encoder = msgspec.json.Encoder()
_decoder: msgspec.json.Decoder[AnyEvent] = msgspec.json.Decoder(AnyEvent)


def encode(event: Event) -> bytes:
    line = _encoder.encode(event)
    # Readers that split on every Unicode line break would otherwise cut an event in two.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line + b"\n"


def decode(page: bytes) -> list[AnyEvent]:
    try:
        return _decoder.decode_lines(page)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedRecord(f"an event cannot be read ({error})") from None


def header_of(first_page: bytes) -> Header:
    try:
        return msgspec.json.decode(first_page.partition(b"\n")[0], type=Header)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise DamagedRecord("it does not begin with run_started") from None


def require_known_format(first_page: bytes) -> None:
    found = header_of(first_page).format
    if found > FORMAT:
        raise TurningError(
            f"this run is recorded in format {found}, and this turning reads up to {FORMAT}",
            hint="upgrade turning-git",
        )
