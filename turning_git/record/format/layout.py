"""Where things are in the run directory."""

from turning_git.record.events import AttemptRecorded, CodeEvent

RUN_DIR = ".turning/run"
CODE_ALONE = f":(exclude){RUN_DIR}"
"""The pathspec that keeps the record out of a diff."""
OUTBOX = "outbox"
EVENTS = "events.jsonl"
SEALED_EVENTS = "events"
BOARD = "board.md"
STATE = "state.md"
FINAL = "final.md"
FLEET = "fleet.json"
WHOLE_CHANGE = "changes/all.diff"
LARGEST_FILE = 50 << 20


def numbered(number: int) -> str:
    """A path for one of a series. It sorts in order, and no folder on it grows large."""
    return f"{number // 10_000:03}/{number // 100 % 100:02}/{number:07}"


def thread(team: str) -> str:
    return f"teams/{team}/thread.md"


def role(address: str) -> str:
    return f"agents/{address}/role.md"


def session(address: str) -> str:
    return f"agents/{address}/session.json"


def try_file(address: str, turn: int, tries: int, name: str) -> str:
    return f"agents/{address}/turns/{numbered(turn)}/try-{tries}.{name}"


def attempt_file(event: AttemptRecorded, tries: int, name: str) -> str:
    """Judged attempts are numbered apart from errors, since envelopes point at them."""
    if event.failure:
        return f"agents/{event.address}/turns/{numbered(event.turn)}/error-{event.attempt}.{name}"
    return try_file(event.address, event.turn, tries, name)


def patch(event: CodeEvent) -> str:
    address = getattr(event, "address", "user")
    return f"agents/{address}/patches/{numbered(event.seq)}.patch"


def change(seq: int, member: str | None = None) -> str:
    """With `member`, what a join made of the code that this member had."""
    return f"changes/{numbered(seq)}{'-' + member.rpartition('/')[2] if member else ''}.diff"


def whole_change(member: str | None) -> str:
    return f"changes/{member}/all.diff" if member else WHOLE_CHANGE


def member_work(seq: int) -> str:
    """An exact patch. It is all that a clone has of a member's change before the join."""
    return f"changes/{numbered(seq)}.patch"


def rule_runs(tree: str) -> str:
    return f"checks/{tree[:2]}/{tree[2:16]}"


def rule_run(tree: str, rule: str, place: str, number: int) -> str:
    """With `.json` it has the results of one run of a rule, and with `.txt` the output."""
    return f"{rule_runs(tree)}/{rule}-{place}-{number}"


def commit_patch(event: CodeEvent, number: int) -> str:
    return f"{patch(event).removesuffix('.patch')}-commit-{number}.patch"


def rejected(seq: int) -> str:
    return f"rejected/{numbered(seq)}.txt"


def is_event_page(path: str) -> bool:
    return path == EVENTS or path.startswith(f"{SEALED_EVENTS}/")


def is_entry_page(path: str) -> bool:
    return path == BOARD or (path.startswith("teams/") and path.endswith("/thread.md"))


def is_attachment(path: str) -> bool:
    """Whether a file comes with its event, instead of being rendered from the events."""
    if path.startswith("agents/"):
        return path.endswith((".envelope.md", ".log.txt", ".patch"))
    return path.startswith(("artifacts/", "rejected/", "changes/", "checks/"))


def is_named_by_seq(path: str) -> bool:
    """Less the patches of commits, whose paths their events hold."""
    is_patch = path.startswith("agents/") and "/patches/" in path and "-commit-" not in path
    return is_patch or path.startswith(("changes/", "rejected/"))


def artifact(tag: str) -> str:
    return f"artifacts/{tag.split('/')[-2]}"


def artifact_tag(run: str, stored_name: str, version: int) -> str:
    return f"turning/{run}/artifacts/{stored_name}/v{version}"
