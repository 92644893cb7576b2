"""A file that we write among the user's own, and whether anybody else has changed it since."""

import os
from hashlib import file_digest, sha256
from pathlib import Path

from turning_git.store.durable import overwrite_sector, replace_file
from turning_git.store.repository import RunRefs
from turning_git.system.files import file_stamp, open_to_write


class WrittenFile:
    def __init__(self, refs: RunRefs, path: Path) -> None:
        self.path = path
        name = os.fsencode(os.path.relpath(path, refs.repository.checkout))
        self._note = refs.private / "written" / sha256(name).hexdigest()[:16]
        self._digest = sha256()
        self._stamp: tuple[int, ...] | None = None

    @property
    def is_untouched(self) -> bool:
        """Since this object last wrote it. Costs no reading."""
        return self._stamp is not None and self._stamp == file_stamp(self.path)

    def has_edits(self, data: bytes) -> bool:
        """Whether writing `data` would lose something that we did not write."""
        if not self.path.is_file():
            return False
        with self.path.open("rb") as file:
            found = file_digest(file, "sha256").hexdigest()
        return found not in (*self._noted(), sha256(data).hexdigest(), sha256().hexdigest())

    def was_last_given(self, data: bytes) -> bool:
        return self._noted()[-1:] == [sha256(data).hexdigest()]

    def write(self, data: bytes) -> None:
        self._digest = sha256(data)
        self._note.parent.mkdir(parents=True, exist_ok=True)
        self._note_digest(*self._noted()[-2:])
        self.path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(self.path, data)
        self._note_digest()
        self._stamp = file_stamp(self.path)

    def append(self, data: bytes) -> None:
        before = self._digest.hexdigest()
        self._digest.update(data)
        self._note_digest(before)
        with open_to_write(self.path, "ab") as file:
            file.write(data)
        self._stamp = file_stamp(self.path)

    def move_aside(self) -> Path:
        number, kept = 1, self.path.with_stem(f"{self.path.stem}.edited")
        while os.path.lexists(kept):
            number += 1
            kept = self.path.with_stem(f"{self.path.stem}.edited-{number}")
        return self.path.rename(kept)

    def _note_digest(self, *earlier: str) -> None:
        """Noted before the write, beside the old one, so that a kill looks like no edit."""
        digests = " ".join([*earlier, self._digest.hexdigest()])
        overwrite_sector(self._note, digests.encode(), synced=False)

    def _noted(self) -> list[str]:
        return self._note.read_text(errors="replace").split() if self._note.exists() else []
