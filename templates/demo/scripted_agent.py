"""The demo's agent. Its lines are written in advance: no model is behind it.

It is also an example of a `command` agent. The prompt arrives on stdin, the result leaves on
stdout, stderr is shown as activity, and a message is a file in $TURNING_OUTBOX.
"""

import os
import re
import sys
import time
from pathlib import Path

PROMPT = sys.stdin.buffer.read().decode()
OUTBOX = Path(os.environ["TURNING_OUTBOX"])
TURN = int(os.environ["TURNING_TURN"])


def drop(name: str, text: str) -> None:
    """Rename a file into the outbox, and wait for the coordinator's receipt."""
    path = OUTBOX / name
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".tmp")
    draft.write_text(text)
    draft.rename(path)
    while path.exists():
        time.sleep(0.02)


def send(kind: str, body: str, **fields: str) -> None:
    header = "".join(f"{key}: {value}\n" for key, value in fields.items())
    drop(f"{TURN}-{kind}.md", f"---\nkind: {kind}\n{header}---\n{body}\n")


def answer(kind: str, body: str) -> None:
    for request in re.findall(rf"^### {kind} (m\d+) ", PROMPT, re.MULTILINE)[-1:]:
        send("answer", body, reply_to=request)


def rewrite_split(*lines: str) -> None:
    print("editing bill.py", file=sys.stderr, flush=True)
    header = Path("bill.py").read_text().splitlines()[:2]
    Path("bill.py").write_text("\n".join([*header, *(f"    {line}" for line in lines)]) + "\n")


def first_fix() -> str:
    drop("artifacts/plan.md", "# Plan\n\nGive the leftover cents to the first person.\n")
    rewrite_split(
        "share, leftover = divmod(cents, people)",
        "return [share + leftover] + [share] * (people - 1)",
    )
    send("question", "May one person pay all the leftover cents?", to="critic")
    return "Stop losing the leftover cents"


def first_review() -> str:
    print("reading bill.py and test_bill.py", file=sys.stderr, flush=True)
    answer("question", "No, shares may differ by one cent at most")
    send("blocker", "split(1003, 4) charges the first person 3 cents more", to="builder")
    return "The total is right, but the shares are unfair\n\nVerdict: changes"


def second_fix() -> str:
    drop("artifacts/plan.md", "# Plan\n\nHand out the leftover cents one to a person.\n")
    rewrite_split(
        "share, leftover = divmod(cents, people)",
        "return [share + 1] * leftover + [share] * (people - leftover)",
    )
    answer("blocker", "Fixed: it now gives 251, 251, 251, 250")
    return "Spread the leftover cents, one to a person"


def second_review() -> str:
    print("reading bill.py", file=sys.stderr, flush=True)
    send("decision", "The first people in the list pay the extra cents")
    return "Nothing more to fix\n\nVerdict: approve"


SCRIPT = [first_fix, first_review, second_fix, second_review]
print(SCRIPT[TURN - 1]() if len(SCRIPT) >= TURN else "My script has no more lines")
