"""The parts of the sandbox that need no run."""

import re
from pathlib import Path

import pytest

from turning_git.agents.programs.state import keys_of, program_of, program_states
from turning_git.errors import TurningError
from turning_git.record.agents import Agent
from turning_git.record.definition import Sandbox
from turning_git.system.sandbox import seatbelt
from turning_git.system.sandbox.confinement import Confinement
from turning_git.system.sandbox.explain import likely_cause
from turning_git.system.sandbox.placeholders import placeholders
from turning_git.system.sandbox.secrets import without_passwords, without_secrets
from turning_git.system.settings import load_settings

WORK = Path('/Users/me/a "b" (c)\\d')
PATHS = {
    WORK / ".turning/run/outbox/root/01": "write",
    WORK / ".turning/run": "read",
    WORK: "write",
    Path("/Users/me/.ssh/known_hosts"): "read",
    Path("/Users/me/.ssh"): "hidden",
}


def profile(**settings):
    flag, text, end = seatbelt.options(Confinement(PATHS, **settings), [], {}, WORK, Path("/own"))
    assert (flag, end) == ("-p", "--")
    return text


def parsed(text):
    stack = [[]]
    for token in re.findall(r'#?"(?:\\.|[^"\\])*"|[()]|[^\s()]+', text):
        if token == "(":
            stack.append([])
        elif token == ")":
            form = stack.pop()
            stack[-1].append(form)
        else:
            stack[-1].append(re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] == '"' else token)
    [forms] = stack
    return forms


def allows(text, operation, target):
    """Reads a profile as Seatbelt is documented to: the last rule that matches decides."""
    verdict = None
    for action, *rest in parsed(text)[1:]:
        names = [word for word in rest if isinstance(word, str)]
        filters = [word for word in rest if isinstance(word, list)]
        is_named = any(n == "default" or operation.startswith(n.rstrip("*")) for n in names)
        if is_named and (not filters or any(matches(each, target) for each in filters)):
            verdict = action
    return verdict == "allow"


def matches(condition, target):
    match condition:
        case ["subpath", path]:
            return Path(target).is_relative_to(path)
        case ["literal", path]:
            return str(target) == path
        case ["remote", "ip", host]:
            return ":" in str(target) and host in ("*:*", f"{str(target).partition(':')[0]}:*")
    return False


@pytest.mark.parametrize(
    ("operation", "target", "expected"),
    [
        ("file-write-data", WORK / "app.py", True),
        ("file-write-data", WORK / ".turning/run/board.md", False),
        ("file-write-create", WORK / ".turning/run/outbox/root/01/a.md", True),
        ("file-write-unlink", WORK / ".turning", False),
        ("file-write-create", WORK / ".turning/gate.md", True),
        ("file-write-data", "/Users/me/.zshrc", False),
        ("file-write-data", "/dev/null", True),
        ("file-read-data", "/Users/me/.ssh/id_ed25519", False),
        ("file-read-data", "/Users/me/.ssh/known_hosts", True),
        ("file-read-data", "/usr/bin/git", True),
        ("network-outbound", "localhost:80", True),
        ("network-outbound", "example.invalid:443", False),
        ("network-outbound", "/private/var/run/docker.sock", False),
    ],
)
def test_the_macos_profile_of_a_check(operation, target, expected):
    assert allows(profile(), operation, target) == expected


def test_the_macos_profile_opens_the_network_but_not_the_users_sockets():
    text = profile(network=True, granted=(Path("/opt/db"),))
    targets = ("example.invalid:443", "/opt/db/socket", "/private/var/run/docker.sock")
    assert [allows(text, "network-outbound", each) for each in targets] == [True, True, False]


def test_only_the_secrets_that_are_named_are_passed_on():
    harmless = {"PATH": "/bin", "MAX_OUTPUT_TOKENS": "9", "GIT_CONFIG_KEY_0": "http.extraheader"}
    secret = {"OPENAI_API_KEY": "k", "X": "ghp_" + "a" * 36, "SSH_AUTH_SOCK": "/s", "db_pass": "p"}
    env = harmless | secret | {"XAI_API_KEY": "own", "GIT_CONFIG_VALUE_0": "Authorization: basic x"}
    kept = harmless | {"XAI_API_KEY": "own", "GIT_CONFIG_VALUE_0": ""}
    assert without_secrets(env, ["XAI_*"]) == kept
    assert without_secrets({"PIP_INDEX_URL": "http://me:x@host/"}, []) == {
        "PIP_INDEX_URL": "http://host/"
    }


def test_a_settings_file_loses_its_passwords_and_nothing_else():
    kept = b'[branch "fix-token"]\r\nurl = ssh://git@host/a\r\nindex-url = https://%shost/\r\n'
    lost = b"//host:8/:_authToken=x\r\n  npmAuthToken: x\r\n\textraheader = x\r\n"
    assert without_passwords(kept % b"me:x@" + lost) == kept % b"" + b"\n\n\n"


@pytest.mark.parametrize(
    ("agent", "program", "keys"),
    [
        (Agent("claude"), "claude", ()),
        (Agent("opencode", "anthropic/x"), "opencode", ("ANTHROPIC_*API_KEY",)),
        (Agent("acp", command=("/bin/gemini", "--acp")), "gemini", ()),
        (Agent("acp", command=("npx", "-y", "@acp/claude-agent-acp@1")), "claude", ()),
        (Agent("command", command=("sh", "claude.sh"), key_env="MY_KEY"), None, ("MY_KEY",)),
    ],
)
def test_whose_login_and_keys_an_agent_gets(agent, program, keys):
    assert (program_of(agent, program_states({})), keys_of(agent)) == (program, keys)


@pytest.mark.parametrize(
    ("output", "network", "said"),
    [
        ("OSError: [Errno 30] Read-only file system: '/opt/x'", True, "a write to /opt/x"),
        (
            "Unable to create '/r/.git/worktrees/w/index.lock': Read-only file system",
            True,
            "commit",
        ),
        ("getaddrinfo EAI_AGAIN registry", False, "network: true"),
        ("getaddrinfo EAI_AGAIN registry", True, ""),
        ("KeyError: 'STRIPE_KEY'", True, "env: [STRIPE_KEY]"),
        ("could not lock config file /r/.git/config: Read-only file system", True, "no setting"),
        ("mkdir: \u2018/opt/x\u2019: Read-only file system", True, "a write to /opt/x. "),
        ("npm error code E401", True, "env: [INDEX]"),
        ("assert 1 == 2 in HOME", False, ""),
    ],
)
def test_the_sandbox_is_blamed_only_where_it_is_likely(output, network, said):
    hint = likely_cause(
        Confinement(network=network),
        {"STRIPE_KEY": "x", "HOME": "/", "INDEX": "http://me:x@host"},
        output,
    )
    assert said in hint and bool(hint) == bool(said)


def test_placeholders_last_until_the_last_child_ends(tmp_path):
    names = ("new.json", "hooks/", "absent.json?", "edited.toml")
    with placeholders(tmp_path, names):
        with placeholders(tmp_path, names):
            assert not (tmp_path / "absent.json").exists()
            (tmp_path / "edited.toml").write_text("by the user")
        assert (tmp_path / "new.json").read_text() == "{}\n" and (tmp_path / "hooks").is_dir()
    assert {path.name for path in tmp_path.iterdir()} == {"edited.toml"}


@pytest.mark.parametrize(
    ("users", "repositorys", "expected"),
    [
        ("{read: [~/a]}", "Yes", Sandbox(read=("~/a",))),
        ("false", "{network: on, env: A B}", Sandbox(env=("A", "B"), network=True)),
        ("{read: [~/a]}", "off", False),
        ("true", "~", Sandbox()),
    ],
)
def test_the_setting(users, repositorys, expected, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    for folder, value in (("turning", users), (".turning", repositorys)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "config.yaml").write_text(f"sandbox: {value}\n")
    assert load_settings(tmp_path).sandbox == expected
    (tmp_path / ".turning/config.yaml").write_text("sandbox: {writes: [a]}\n")
    with pytest.raises(TurningError, match="unknown key 'writes'"):
        load_settings(tmp_path)
