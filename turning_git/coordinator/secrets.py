"""The secrets that this machine knows, which must stay out of the record."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from turning_git.store.repository import RunRefs
from turning_git.views.redaction import Redactor, dotenv_variables


def redactor_for(refs: RunRefs, included: Iterable[str]) -> Redactor:
    variables = list(os.environ.items())
    for name in included:
        if "env" in Path(name).name.lower().replace("rc", "").split("."):
            with suppress(OSError):
                text = (refs.repository.checkout / name).read_text("utf-8-sig", errors="replace")
                variables += dotenv_variables(text)
    return Redactor(variables)
