"""The secrets that this machine knows, which must stay out of the record."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from turning_git.store.repository import RunRefs
from turning_git.views.redaction import Redactor, dotenv_variables

_withheld: dict[str, str] = {}


def withhold(variables: Iterable[str], **others: str) -> None:
    """Keep these secrets from every process that we start from now on, and still redact them."""
    _withheld.update({name: os.environ.pop(name) for name in variables if name in os.environ})
    _withheld.update(others)


def known_secrets() -> Redactor:
    return Redactor([*os.environ.items(), *_withheld.items()])


def redactor_for(refs: RunRefs, included: Iterable[str]) -> Redactor:
    variables = [*os.environ.items(), *_withheld.items()]
    for name in included:
        if "env" in Path(name).name.lower().replace("rc", "").split("."):
            with suppress(OSError):
                text = (refs.repository.checkout / name).read_text("utf-8-sig", errors="replace")
                variables += dotenv_variables(text)
    return Redactor(variables)
