"""What a file's name in the outbox says about it."""

import os
import re

CLAIMED = ".claimed-"
_NOT_A_MESSAGE = re.compile(
    r"^[.#]|^4913$|~$|\.tmp\.[\w.-]*[0-9a-f]{3}$"
    r"|\.(?:accepted|rejected|kept|tmp|temp|sw[a-p]|swx|bak|orig|part|partial|crdownload)$",
    re.IGNORECASE,
)

Signature = tuple[int, int, int]


def is_candidate(name: str) -> bool:
    """False for receipts, drafts and editors' leftovers."""
    return not _NOT_A_MESSAGE.search(name)


def signature(status: os.stat_result) -> Signature:
    return status.st_ino, status.st_size, status.st_mtime_ns
