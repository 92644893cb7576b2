"""What a run's agents, checks and `setup` may each do in one of its checkouts."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from turning_git.agents.programs.state import keys_of, program_of, program_states
from turning_git.record.agents import Agent
from turning_git.record.definition import Sandbox
from turning_git.record.format.layout import RUN_DIR
from turning_git.store.checkouts.caches import caches_for
from turning_git.store.checkouts.submodules import submodule_links
from turning_git.store.repository import RunRefs
from turning_git.system.sandbox.caches import moved_caches
from turning_git.system.sandbox.confinement import Access, Confinement, access_to
from turning_git.system.sandbox.secrets import credential_files
from turning_git.system.settings import path_setting


class Sandboxes:
    def __init__(self, refs: RunRefs, widened: Sandbox, env: Mapping[str, str]) -> None:
        self._refs, self._widened, self._env = refs, widened, env
        self._programs = program_states(env)
        self._submodule_links = cache(submodule_links)
        self._credentials = {p.resolve(): access for p, access in credential_files(env).items()}

    def for_check(self, checkout: Path) -> Confinement:
        return self._confinement(checkout, {checkout: "write"}, network=self._widened.network)

    def for_setup(self, checkout: Path) -> Confinement:
        return self._confinement(checkout, {checkout: "write"}, network=True)

    def for_agent(self, agent: Agent, checkout: Path, outbox: Path) -> Confinement:
        own: dict[Path, Access] = {checkout: "read" if agent.access == "read" else "write"}
        own[outbox] = "write"
        if not (name := program_of(agent, self._programs)):
            return self._confinement(checkout, own, keys_of(agent), network=True)
        program = self._programs[name]
        own |= _resolved(program.folders, "write") | _resolved(program.read_only, "read")
        own |= dict.fromkeys(program.private, "private")
        general = self._confinement(checkout, own, (*keys_of(agent), *program.keys), network=True)
        return replace(
            general,
            env={**general.env, **program.env},
            settings={**program.folders, **program.expects},
        )

    def _confinement(
        self, checkout: Path, own: Mapping[Path, Access], keys: Iterable[str] = (), *, network: bool
    ) -> Confinement:
        repository = self._refs.repository
        readable, writable = self._expanded(self._widened.read), self._expanded(self._widened.write)
        for path in writable:
            if not os.path.lexists(path):
                path.mkdir(parents=True)
        logins = (p for each in self._programs.values() for p in (*each.folders, *each.read_only))
        caches = caches_for(self._refs, checkout)
        paths: dict[Path, Access] = {
            **self._credentials,
            **_resolved(logins, "hidden"),
            repository.common_dir / "config": "cleaned",
            **_resolved(readable, "read"),
            **_resolved(writable, "write"),
            # Named, so that they stay read-only inside a folder that the user has made writable.
            **_resolved([repository.checkout, repository.common_dir], "read"),
            **_resolved([checkout.parents[1], caches.parents[1]], "read"),
            **self._guarded_in(checkout),
            caches: "write",
            **own,
        }
        env = moved_caches(caches, self._env, lambda p: any(map(p.is_relative_to, writable)))
        if access_to((Path.home() / ".netrc").resolve(), paths) == "hidden":
            env["NETRC"] = os.devnull  # some tools stop at one that they cannot read
        return Confinement(
            paths=paths,
            network=network,
            allowed_env=(*self._widened.env, *keys),
            env=env,
            granted=(*readable, *writable),
        )

    def _guarded_in(self, checkout: Path) -> dict[Path, Access]:
        """The record, and the links that say whose configuration our own git will obey."""
        guarded = (checkout / RUN_DIR, checkout / ".git", *self._submodule_links(checkout))
        return dict.fromkeys(guarded, "read")

    def _expanded(self, typed: Iterable[str]) -> list[Path]:
        return [path_setting(each, self._refs.repository.checkout) for each in typed]


def _resolved(paths: Iterable[Path], access: Access) -> dict[Path, Access]:
    return {path.resolve(): access for path in paths}
