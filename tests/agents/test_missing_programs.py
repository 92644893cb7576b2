"""A vendor's program that is absent, unfit or silent."""

import os

import pytest

from tests.support.attempts import Workplace
from turning_git.agents.registry import harness_for
from turning_git.errors import TurningError
from turning_git.record.agents import Agent


@pytest.mark.parametrize(
    ("wrap", "kind", "detail"),
    [
        (("true",), "crash", "claude stopped before the end of its turn"),
        (("./gone",), "crash", "cannot start ./gone"),
        (("sh", "-c", "echo 429 Too Many Requests >&2; sleep 600"), "timeout", "no answer within"),
    ],
)
def test_a_program_that_never_answers(wrap, kind, detail, tmp_path):
    place = Workplace(tmp_path, {"PATH": os.defpath})
    seconds = 0.1 if kind == "timeout" else 120
    failure = place.attempt(Agent("claude", "sonnet", wrap=wrap), seconds=seconds).failure
    assert failure.kind == kind and failure.detail.startswith(detail)


@pytest.mark.parametrize(
    ("unfit", "says"),
    [
        (Agent("codex", "gpt-5.5"), "npm install -g @openai/codex"),
        (Agent("claude", "sonnet", access="full"), "as an ordinary user"),
    ],
)
def test_check_says_what_is_missing(unfit, says, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    (tmp_path / "claude").touch(mode=0o755)
    with pytest.raises(TurningError) as refusal:
        harness_for(unfit.harness).check(unfit, tmp_path, {"PATH": str(tmp_path)})
    assert says in refusal.value.hint
