"""The last lines of a log commit's message. Unlike the words above them, they are format.

`Turning-Checksums` has a checksum of the message, and one for each file of the record that the
commit changes. So `verify` can tell that they are as written, whatever their wording.
"""

import hashlib
from collections.abc import Mapping

from turning_git.record.events import Event

_CHECKSUMS = "Turning-Checksums: "


def trailers_of(run: str, event: Event) -> str:
    values = {
        "Run": run,
        "Seq": event.seq,
        "Event": event.type,
        "Turn": getattr(event, "turn", None),
        "Address": event.actor,
        "Verdict": getattr(event, "verdict", None),
    }
    return "".join(f"Turning-{key}: {to}\n" for key, to in values.items() if to is not None)


def with_checksums(message: str, blobs: Mapping[str, str]) -> str:
    """`blobs` has the id of each changed file's new content, by its path."""
    sums = [checksum(message), *(checksum(path, oid) for path, oid in blobs.items())]
    return f"{message}{_CHECKSUMS}{' '.join(sums)}\n"


def split_checksums(message: str) -> tuple[str, list[str]]:
    """The message without its checksums, and those. A commit by release 1 has none."""
    rest, _, last = message.removesuffix("\n").rpartition("\n")
    return (f"{rest}\n", last.split()[1:]) if last.startswith(_CHECKSUMS) else (message, [])


def checksum(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="surrogateescape")).hexdigest()[:8]
