"""A fresh checkout whose files are written before the commit that it is for is known."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from turning_git.store.checkouts.checkout import Checkout

_ATTRIBUTES = ":(glob)**/.gitattributes"


class CheckoutAhead:
    """Each one that is begun is taken once, so no command has ever run in what `take` gives."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self._thread = ThreadPoolExecutor(1)
        self._begun: tuple[str, Future[None]] | None = None

    def begin(self, commit: str) -> None:
        """In the background, unless one is there to be taken. The last to be taken is deleted."""
        if not self._begun:
            self._begun = commit, self._thread.submit(self.checkout.create, commit)

    def wait(self) -> None:
        self._thread.submit(lambda: None).result()

    def take(self, commit: str) -> Path | None:
        """Write the files in which the commit differs. None if a checkout must be made anew."""
        if not self._begun:
            return None
        (held, made), self._begun = self._begun, None
        checkout, git = self.checkout, self.checkout.git
        if made.exception() or not checkout.is_linked():
            return None
        # Attributes decide how files are written, and git would leave the unchanged ones alone.
        if git.run("diff-tree", "-r", "--name-only", held, commit, "--", _ATTRIBUTES):
            return None
        checkout.link(commit)
        git.run("read-tree", "--reset", "-u", commit)
        git.run("clean", "-ffdxq")
        return checkout.path

    def close(self) -> None:
        self._thread.shutdown()
        self.checkout.delete()
