"""Package caches of a run's own, so that nothing written to one reaches the user's tools."""

import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from turning_git.system.settings import xdg_home

# A variable that moves a cache, and where in home the cache is without it.
_CACHES = {
    "XDG_CACHE_HOME": ".cache",
    "PIP_CACHE_DIR": ".cache/pip",
    "UV_CACHE_DIR": ".cache/uv",
    "UV_TOOL_DIR": ".local/share/uv/tools",
    "UV_PYTHON_INSTALL_DIR": ".local/share/uv/python",
    "POETRY_CACHE_DIR": ".cache/pypoetry",
    "WORKON_HOME": ".local/share/virtualenvs",
    "npm_config_cache": ".npm",
    "PNPM_HOME": ".local/share/pnpm",
    "YARN_CACHE_FOLDER": ".cache/yarn",
    "YARN_GLOBAL_FOLDER": ".yarn/berry",
    "BUN_INSTALL_CACHE_DIR": ".bun/install/cache",
    "GOCACHE": ".cache/go-build",
    "GOPATH": "go",
    "GOMODCACHE": "go/pkg/mod",
    "CARGO_HOME": ".cargo",
    "CARGO_TARGET_DIR": None,
    "GRADLE_USER_HOME": ".gradle",
    "CCACHE_DIR": ".cache/ccache",
}
# Browsers and models, which are large, and which checks only read.
_DOWNLOADS = ("ms-playwright", "Cypress", "puppeteer", "selenium", "huggingface", "torch")
_GO_PROXY = "https://proxy.golang.org,direct"


def moved_caches(
    folder: Path, env: Mapping[str, str], is_writable: Callable[[Path], bool]
) -> dict[str, str]:
    """The variables that move into `folder` each cache which the user has not made writable."""
    _create(folder, env)
    moved = {}
    for name, default in _CACHES.items():
        if theirs := env.get(name) or (default and Path.home() / default):
            ours = folder / (default or "target")
            moved[name] = str(theirs if is_writable(Path(theirs).resolve()) else ours)
    # A check has no network, so it takes the modules that the user has from their cache.
    modules = _go_modules(env) / "cache/download"
    if modules.is_absolute() and modules.is_dir():
        moved["GOPROXY"] = f"{modules.as_uri()},{env.get('GOPROXY') or _go_proxy_setting()}"
    if not is_writable((Path.home() / ".m2").resolve()) and " " not in str(folder):
        moved["MAVEN_OPTS"] = f"{env.get('MAVEN_OPTS', '')} -Dmaven.repo.local={folder}/.m2".strip()
    # A hard link cannot cross from the cache to the checkout, and uv would warn of that.
    return moved | {"UV_LINK_MODE": env.get("UV_LINK_MODE", "copy")}


def _create(folder: Path, env: Mapping[str, str]) -> None:
    """Once only, since children can put links in the folder that we must not write through."""
    if folder.exists():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(mkdtemp(dir=folder.parent))
    cargo = Path(env.get("CARGO_HOME") or Path.home() / ".cargo")
    _link(draft / ".cache", xdg_home("CACHE", ".cache"), *_DOWNLOADS)
    _link(draft / ".cargo", cargo, "bin", "config", "config.toml")
    pythons = Path(
        env.get("UV_PYTHON_INSTALL_DIR") or xdg_home("DATA", ".local/share") / "uv/python"
    )
    _link(draft / ".local/share/uv/python", pythons, *(p.name for p in pythons.glob("[!.]*")))
    for part in ("registry/index", "registry/cache", "git/db"):
        if (cargo / part).is_dir():
            shutil.copytree(cargo / part, draft / ".cargo" / part, copy_function=_link_file)
    try:
        draft.rename(folder)
    except OSError:  # another job was first
        shutil.rmtree(draft)


def _link(ours: Path, theirs: Path, *names: str) -> None:
    ours.mkdir(parents=True)
    for name in names:
        if (theirs / name).exists():
            (ours / name).symlink_to(theirs / name)


def _link_file(theirs: str, ours: str) -> None:
    is_rewritten = "/git/db/" in ours and "/objects/" not in ours
    shutil.copy(theirs, ours) if is_rewritten else Path(ours).symlink_to(theirs)


def _go_modules(env: Mapping[str, str]) -> Path:
    first = env.get("GOPATH", "").partition(":")[0] or Path.home() / "go"
    return Path(env.get("GOMODCACHE") or Path(first, "pkg/mod"))


def _go_proxy_setting() -> str:
    """What `go env -w` saved, which a variable would override."""
    with suppress(OSError):
        for line in (xdg_home("CONFIG", ".config") / "go/env").read_text().splitlines():
            if line.startswith("GOPROXY="):
                return line.removeprefix("GOPROXY=")
    return _GO_PROXY
