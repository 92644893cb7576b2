"""The messages that every contender records, and an agent that sends them through the outbox.

As an agent: `workload.py burst COUNT` or `workload.py singly COUNT`. Its result is the
milliseconds from drop to receipt, for each message.
"""

import hashlib
import os
import statistics
import sys
from pathlib import Path
from time import perf_counter, sleep

MEMBERS = ("ada", "ben", "cy", "dee")


def message(number):
    """400 bytes that do not repeat. Being hex, they compress to about half."""
    return f"{MEMBERS[number % 4]}: {hashlib.shake_128(b'%d' % number).hexdigest(200)}"[:400]


def drafts(outbox, count):
    """Written beforehand, under names that the coordinator ignores."""
    first = int(os.environ["TURNING_TURN"]) * count
    names = {f"{outbox}/.{n}": f"{outbox}/{n}.md" for n in range(first, first + count)}
    for number, draft in enumerate(names, first):
        Path(draft).write_text(f"---\nkind: update\nto: all\n---\n{message(number)}\n")
    return names.items()


def deliver(files, pause):
    began = perf_counter()
    for draft, name in files:
        Path(draft).rename(name)
    for _, name in files:
        while not os.access(f"{name}.accepted", os.F_OK):
            sleep(pause)
    return (perf_counter() - began) * 1000 / len(files)


if __name__ == "__main__":
    prepared = drafts(os.environ["TURNING_OUTBOX"], int(sys.argv[2]))
    if sys.argv[1] == "burst":
        print(deliver(prepared, 0.005))
    else:
        print(statistics.median((sleep(0.01), deliver([f], 0.0001))[1] for f in prepared))
