"""The libraries for workbooks and Parquet, which are too heavy to install for everybody."""

from collections.abc import Iterator
from contextlib import contextmanager

from turning_git.errors import OperationalError


@contextmanager
def needing_extra(files: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise OperationalError(
            f"{files} need the `tables` extra, and {error.name} is not installed",
            hint="install turning-git with it, as in `pip install 'turning-git[tables]'`",
        ) from None
