"""Install into a folder every outside program that the tests need, pinned. Needs no root.

Usage: install.py FOLDER
"""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve

# Each has a folder of its own, so that a test can put one on its PATH without the others.
FROM_CONDA_FORGE = {
    # What tests expect on PATH, and a fresh machine lacks or has too old.
    "common": ["nodejs=24.16", "openssh=10.5p1", "procps-ng=4.0.6", "bubblewrap=0.11"],
    # A git that is new enough for reftable. Every other test uses the machine's own.
    "conda": ["git=2.56", "git-lfs=3.7"],
    "temporal": ["temporalio-cli=1.7.0"],
    # conda-forge has no Chromium, and Ubuntu's is a snap, which cannot read the tests' files.
    # The package of Firefox does not name the libraries that it needs.
    "firefox": ["firefox=157.0", "gtk3=3.24", "alsa-lib=1.2", "dbus=1.16"],
    "go": ["go-nocgo=1.26.3"],
    "rust": ["rust=1.96.0"],
    "gitea": ["gitea=1.25.5"],
    "actionlint": ["actionlint=1.7.12"],
}
FROM_NPM = {
    "typescript": ["typescript@5.9.3"],
    "javascript": ["jest@30.5.2", "vitest@3.2.7", "eslint@9.39.5"],
    # GitHub's published schemas, to which its mock is held.
    "github": ["@octokit/openapi@24.0.0", "@octokit/graphql-schema@16.0.0", "graphql@16.15.0"],
}


async def from_conda_forge(folder, gateway):
    packages = await solve(
        ["conda-forge"],
        FROM_CONDA_FORGE[folder.name],
        gateway=gateway,
        virtual_packages=VirtualPackage.detect(),
    )
    await install(packages, folder, show_progress=False)
    print(f"installed {', '.join(FROM_CONDA_FORGE[folder.name])}", flush=True)


def from_npm(tools):
    env = os.environ | {"PATH": f"{tools / 'common/bin'}:{os.environ['PATH']}"}
    npm = ("npm", "install", "--save-exact", "--no-audit", "--no-fund", "--prefix")
    for command in (
        ["bash", Path(__file__).with_name("agent_clis.sh"), "install", tools / "agents"],
        *([*npm, tools / name, *packages] for name, packages in FROM_NPM.items()),
    ):
        subprocess.run(command, env=env, check=True)


def prepare_compilers(tools):
    # Rust links with `cc`, which a fresh machine lacks. Its package brings one by a longer name.
    [linker] = (tools / "rust/bin").glob("*-linux-gnu-cc")
    (tools / "rust/bin/cc").symlink_to(linker.name)
    # Otherwise the first test of Go would compile the standard library.
    env = os.environ | {"GOCACHE": str(tools / "go/cache")}
    for step in ("build", "vet"):
        command = [tools / "go/bin/go", step, "testing", "testing/internal/testdeps"]
        subprocess.run(command, env=env, cwd=tools, check=True)


async def install_all(tools):
    gateway, (with_node, *others) = Gateway(), FROM_CONDA_FORGE
    await from_conda_forge(tools / with_node, gateway)
    npm = asyncio.create_task(asyncio.to_thread(from_npm, tools))
    for name in others:
        await from_conda_forge(tools / name, gateway)
    await asyncio.to_thread(prepare_compilers, tools)
    await npm


if __name__ == "__main__":
    asyncio.run(install_all(Path(sys.argv[1]).resolve()))
