"""The user's credentials, in files and in variables, which a confined child must not get."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from turning_git.system.sandbox.confinement import Access
from turning_git.system.settings import xdg_home
from turning_git.views.redaction import looks_secret

_IN_HOME = (
    *(".ssh", ".gnupg", ".password-store", ".1password", ".Xauthority", ".env"),
    *(".aws", ".azure", ".kube", ".docker", ".oci", ".terraform.d", ".vault-token", ".boto"),
    *(".git-credentials", ".git-credential-cache", ".netrc", ".pgpass", ".my.cnf", ".s3cfg"),
    *(".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials"),
    *(".cache/huggingface/token", ".cache/huggingface/stored_tokens", ".cache/git/credential"),
    *(".bash_history", ".zsh_history", ".python_history", ".psql_history"),
    *(".mozilla", ".thunderbird", ".ollama/id_ed25519", ".copilot", ".cursor", ".qwen"),
    *("Library/Keychains", "Library/Cookies", "Library/Application Support/Google/Chrome"),
    *("Library/Application Support/Firefox", "snap/firefox", "snap/chromium", ".var/app"),
    *(".terraformrc", ".pulumi/credentials.json", ".databrickscfg", ".fly", ".composer/auth.json"),
)
_IN_CONFIG = (
    *("gh", "hub", "glab-cli", "tea", "git/credentials", "github-copilot", "gcloud", "doctl"),
    *("op", "rclone", "sops", "containers/auth.json", "pypoetry/auth.toml", "temporalio"),
    *("google-chrome", "chromium", "BraveSoftware", "microsoft-edge", "composer/auth.json"),
)
_IN_DATA = ("keyrings", "kwalletd", "uv/credentials", "fish/fish_history")
_VARIABLES_THAT_MOVE_THEM = (
    *("GH_CONFIG_DIR", "GNUPGHOME", "NETRC", "KUBECONFIG", "DOCKER_CONFIG", "CLOUDSDK_CONFIG"),
    *("AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "XAUTHORITY"),
)
# Tools need the rest of these files, such as a registry's address.
_MIXED_IN_HOME = (
    *(".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".gitconfig", ".pip/pip.conf"),
    *(".condarc", ".bundle/config", ".m2/settings.xml", ".gradle/gradle.properties"),
    ".nuget/NuGet/NuGet.Config",
)
_MIXED_IN_CONFIG = ("git/config", "pip/pip.conf", "uv/uv.toml", "pnpm/rc")
_SECRET_LINE = re.compile(
    rb"^[^=\[<\n]*(?:_auth|token|password|secret|apikey|authident|extraheader)[\"']?[ \t]*[=:\"].*"
    rb"|<(password|passphrase)>[^<]*</\1>|<add key=\"\w*password\"[^>]*>|^BUNDLE_\w+: \"[^\"/]+:.*",
    re.I | re.M,
)
_USER_IN_URL = re.compile(rb"(?<=://)[^/\s:@]*:[^/\s@]+@|(?<=https://)[^/\s@]+@")
_ALSO_WITHHELD = re.compile(
    r".*_SOCK|DBUS_\w+|XDG_RUNTIME_DIR|(?:WAYLAND_)?DISPLAY|TMUX"
    r"|.*(?:CONNECTION_?STRING|WEBHOOK).*|BW_SESSION|OP_SESSION.*"
)


def credential_files(env: Mapping[str, str]) -> dict[Path, Access]:
    home, config = Path.home(), xdg_home("CONFIG", ".config")
    hidden = [
        *(home / name for name in _IN_HOME),
        *(folder / name for folder in (config, home / ".config") for name in _IN_CONFIG),
        *(xdg_home("DATA", ".local/share") / name for name in _IN_DATA),
        *(Path(env[name]) for name in _VARIABLES_THAT_MOVE_THEM if env.get(name, "")[:1] == "/"),
    ]
    mixed = [*(home / n for n in _MIXED_IN_HOME), *(config / n for n in _MIXED_IN_CONFIG)]
    return {**dict.fromkeys(mixed, "cleaned"), **dict.fromkeys(hidden, "hidden")}


def has_password(settings: Path) -> bool:
    with suppress(OSError):
        return without_passwords(whole := settings.read_bytes()) != whole
    return False


def without_passwords(settings: bytes) -> bytes:
    return _USER_IN_URL.sub(b"", _SECRET_LINE.sub(b"", settings))


def without_secrets(env: Mapping[str, str], allowed: Iterable[str]) -> dict[str, str]:
    kept = {}
    for name, value in env.items():
        if name.startswith("TURNING_") or any(fnmatchcase(name, each) for each in allowed):
            kept[name] = value
        elif name.startswith("GIT_CONFIG_VALUE_"):  # git refuses to run if one is missing
            is_login = "authorization:" in value.lower() or looks_secret(name, value)
            kept[name] = "" if is_login else value
        elif not (looks_secret(name, value) or _ALSO_WITHHELD.fullmatch(name)):
            kept[name] = value
        elif (address := _without_user(value)) != value and not looks_secret(name, address):
            kept[name] = address  # without it, an installer would turn to the public registry
    return kept


def _without_user(text: str) -> str:
    return os.fsdecode(_USER_IN_URL.sub(b"", os.fsencode(text)))
