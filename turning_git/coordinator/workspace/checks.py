"""Running the project's own commands, `setup` and the gate, in any of a run's checkouts.

All of it blocks and none of it touches the log, so it may run beside the writer's thread.
"""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path

from turning_git.coordinator.secrets import redactor_for
from turning_git.coordinator.workspace.sandboxes import Sandboxes
from turning_git.errors import TurningError
from turning_git.forge.tokens import TOKEN_VARIABLES
from turning_git.gates.results import RuleResult
from turning_git.gates.runner import commands_of, fired, run_rules, runs_commands
from turning_git.gates.scene import Scene
from turning_git.record.agents import Agent
from turning_git.record.definition import Definition, Sandbox
from turning_git.record.items import Item
from turning_git.record.rules import Check, Rule
from turning_git.store.check_lock import only_check_running
from turning_git.store.checkouts.ahead import CheckoutAhead
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.checkouts.extra_files import copy_included_files
from turning_git.store.checkouts.submodules import fetch_submodules
from turning_git.store.repository import RunRefs
from turning_git.system.environment.inherited import SANDBOXED, child_environment
from turning_git.system.environment.project import foreign_code, project_env, setup_env
from turning_git.system.processes.orphan_guard import OrphanGuard
from turning_git.system.processes.supervisor import Supervisor
from turning_git.system.sandbox.confinement import Confinement

_LAST_LINES = 15
# A `setup` need not be safe to run beside itself in one run, or in any under `serial_checks`.
_ONE_SETUP: dict[str | None, threading.Lock] = {}

RUN_AMONG: ContextVar[tuple[int, int]] = ContextVar("run_among", default=(1, 1))
"""Which of how many runs at once this thread drives. They take checkout numbers in turn."""


class SetupFailed(TurningError):
    pass


class CheckRunner:
    def __init__(
        self, refs: RunRefs, definition: Definition, guard: OrphanGuard, number: int = 1
    ) -> None:
        """`number` tells the workspace from the run's others, as for a port or a build folder."""
        self.refs = refs
        self.supervisor = Supervisor(guard)
        self.redactor = redactor_for(refs, ())
        self.setup = definition.setup
        self._definition = definition
        self.ahead: CheckoutAhead | None = None
        place, runs = RUN_AMONG.get()
        number = (number - 1) * runs + place
        self.inherited = child_environment()
        self.inherited |= {"TURNING_RUN": refs.run, "TURNING_CHECKOUT": str(number)}
        for name in TOKEN_VARIABLES if definition.uses_forge else ():
            self.inherited.pop(name, None)
        self._sandboxes: Sandboxes | None = None
        self.confine(definition.sandbox)

    def confine(self, sandbox: Sandbox | None) -> None:
        """Have every later child start in the sandbox, if there is one."""
        if sandbox:
            self._sandboxes = Sandboxes(self.refs, sandbox, self.inherited)
            self.inherited[SANDBOXED] = "1"

    def environment(self, directory: Path) -> dict[str, str]:
        users, folder = self.refs.repository.checkout, self._definition.directory
        return project_env(directory, users, self.inherited, folder)

    def supervisor_for(self, agent: Agent, directory: Path, outbox: Path) -> Supervisor:
        return self._confined(lambda sandboxes: sandboxes.for_agent(agent, directory, outbox))

    def prepare(self, checkout: Checkout, commit: str) -> list[str]:
        """The one routine for every checkout."""
        included = self.add_extra_files(checkout)
        self.set_up(checkout, commit)
        return included

    def add_extra_files(self, checkout: Checkout) -> list[str]:
        """Returns the ignored files that it copied in."""
        fetch_submodules(checkout)
        included = copy_included_files(checkout, self._definition.include)
        self.redactor = redactor_for(self.refs, included)
        return included

    def set_up(self, checkout: Checkout, commit: str) -> None:
        if self.setup:
            among = None if self._definition.serial_checks else self.refs.run
            try:
                with _ONE_SETUP.setdefault(among, threading.Lock()):
                    self._run_setup(checkout.path, self.setup)
            finally:
                # What is judged must be what was recorded, whatever `setup` rewrote.
                checkout.git.run("read-tree", "--reset", "-u", commit)

    @contextmanager
    def fresh_checkout(self, path: Path, commit: str, purpose: str = "judge") -> Iterator[Path]:
        """At `path`, unless one has been made ahead. Whoever made that one deletes it."""
        if self.ahead and (made := self.ahead.take(commit)):
            self.prepare(self.ahead.checkout, commit)
            yield made
            return
        checkout = Checkout(self.refs, path, purpose)
        try:
            checkout.create(commit)
            self.prepare(checkout, commit)
            yield path
        finally:
            checkout.delete()

    def check(
        self,
        rules: Sequence[Rule],
        directory: Path,
        changed: Collection[str],
        submission: str = "",
        item: Item | None = None,
    ) -> tuple[RuleResult, ...]:
        scene = replace(self._scene(rules, directory), changed=changed, submission=submission)
        scene = _about(item, scene) if item else scene
        must_queue = self._definition.serial_checks and runs_commands(rules)
        with only_check_running(self.refs.repository) if must_queue else nullcontext():
            return self.redactor.within(run_rules(rules, scene))

    def screen(
        self, rules: Sequence[Rule], directory: Path, items: Iterable[Item]
    ) -> Iterator[tuple[Check, ...]]:
        """For each item, the checks that fire. They are not yet redacted."""
        scene = self._scene(rules, directory)
        return (fired(rules, _about(item, scene)) for item in items)

    def _scene(self, rules: Sequence[Rule], directory: Path) -> Scene:
        seconds = self._definition.limits.gate_seconds
        env, supervisor = self.inherited, self.supervisor
        if runs_commands(rules):
            env, supervisor = self.environment(directory), self._for_checks(directory)
        return Scene(directory, (), env, seconds, supervisor, folder=self._definition.directory)

    def foreign_code(self, rules: Sequence[Rule], directory: Path) -> tuple[str, ...]:
        """Where these rules would test the user's copy of the code, and not this one."""
        commands, users = commands_of(rules), self.refs.repository.checkout
        if not commands:
            return ()
        return foreign_code(directory, users, self.inherited, commands, self._for_checks(directory))

    def _for_checks(self, directory: Path) -> Supervisor:
        return self._confined(lambda sandboxes: sandboxes.for_check(directory))

    def _confined(self, choose: Callable[[Sandboxes], Confinement]) -> Supervisor:
        return self.supervisor.confined_to(choose(self._sandboxes) if self._sandboxes else None)

    def _run_setup(self, directory: Path, command: str) -> None:
        folder = self._definition.directory
        if not (directory / folder).is_dir():
            raise SetupFailed(f"setup has no folder {folder} to run in", hint="put it back")
        done = self._confined(lambda sandboxes: sandboxes.for_setup(directory)).run(
            ["/bin/sh", "-c", command],
            cwd=directory / folder,
            env=setup_env(directory, self.inherited, folder),
            seconds=self._definition.limits.attempt_seconds,
        )
        if done.exit_code or done.timed_out:
            how = "timed out" if done.timed_out else f"exited {done.exit_code}"
            output = "\n".join(f"{done.stdout}{done.stderr}".strip().split("\n")[-_LAST_LINES:])
            cause = f"setup `{command}` {how}\n{output[-4000:].replace(str(directory), '.')}"
            hint = done.sandbox_hint or "make it work in a fresh clone, then retry"
            raise SetupFailed(self.redactor.text(cause.strip()), hint=hint)


def _about(item: Item, scene: Scene) -> Scene:
    return replace(scene, item=item.fields, item_id=item.id)
