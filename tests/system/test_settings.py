from pathlib import Path

import pytest

from turning_git.errors import TurningError
from turning_git.record.definition import Limits
from turning_git.system.settings import AgentSettings, Settings, load_settings


@pytest.fixture
def load(fs, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", "/config")

    def load(repository, user=""):
        fs.create_file("/config/turning/config.yaml", contents=user.encode())
        fs.create_file("/repo/.turning/config.yaml", contents=repository.encode())
        return load_settings(Path("/repo"))

    return load


def test_the_repository_is_over_the_user(load):
    user = "default: codex\nsetup: make\nlimits: {tries: 9, breaker: 9}\nagents: {a: {use: x}, b: {use: x}}"
    settings = load("setup: npm ci\nlimits: {tries: 2}\nagents: {b: {use: y}}", user)
    assert settings == Settings(
        default="codex",
        setup="npm ci",
        limits=Limits(tries=2, breaker=9),
        agents={"a": AgentSettings(use="x"), "b": AgentSettings(use="y")},
    )


def test_settings_as_people_type_them(load):
    text = (
        "\ufeff# Mine\r\n\r\nGuard-Checks: No\r\nJudge: Worktree\r\nsetup: true  # nothing\r\nnotify:\r\n"
        "agents:\r\n  a:\r\n    command: python3 'my tool.py'\r\n    args: [--level, 007]\r\n"
        "    role: Rule #1: be kind\r\n"
    )
    agent = AgentSettings(
        command=("python3", "my tool.py"), args=("--level", "007"), role="Rule #1: be kind"
    )
    assert load(text) == Settings(
        guard_checks=False, judge="worktree", setup="true", agents={"a": agent}
    )


@pytest.mark.parametrize(
    ("text", "cause", "hint"),
    [
        ("setup: x\nagent: {}", "line 2: unknown key 'agent'", "did you mean 'agents'"),
        ("agents:\n  a: {use: x,\n      acess: read}", "line 3: unknown key", "'access'"),
        ("agents:\n  a: {access: readonly}", "line 2: access cannot be", "did you mean 'read'"),
        ("agents:\n  a: claude", "line 2: a must hold", "{use: ...}"),
        ("agents:\n  a: {price: {input: 3}}", "line 2: price has no `output`", "add it"),
        ("limits: {tries: 0}", "line 1: tries cannot be 0", "at least 1"),
        ("limits: {gate_seconds: 15m}", "gate_seconds cannot be '15m'", "no unit"),
        ("limits: {gate_seconds: nan}", "gate_seconds cannot be nan", "above 0"),
        ("setup: [npm, ci]", "line 1: setup must be a single value", "quotes"),
        ("limits:\n\ttries: 2", "line 2", "spaces"),
        ("- setup", "must hold", "default"),
    ],
)
def test_a_mistake_has_its_line_and_a_hint(load, text, cause, hint):
    with pytest.raises(TurningError, match=f"/repo/.turning/config.yaml, .*{cause}") as raised:
        load(text)
    assert hint in raised.value.hint
