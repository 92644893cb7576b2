"""The runner that all programs share. Each adds its command line and reads its own events."""

import dataclasses
import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

from msgspec.structs import replace

from turning_git.agents.launch import launch, require_program
from turning_git.agents.programs.transcript import Stop, Transcript
from turning_git.agents.protocol import Reply, Request, refuse_settings
from turning_git.agents.replies import Document, document, settled
from turning_git.record.agents import Agent, Failure
from turning_git.system.environment.inherited import is_sandboxed
from turning_git.system.sandbox.probe import require_own_sandbox


@dataclass(frozen=True)
class Invocation:
    options: Sequence[str]
    operands: Sequence[str] = ()
    """What has to come after the user's `args`."""
    env: Mapping[str, str] = field(default_factory=dict)
    stdin: str | None = None
    """In place of the prompt as it stands."""


class Program(ABC):
    name: ClassVar[str]
    package: ClassVar[str]
    """Its name on npm."""
    no_such_session: ClassVar[str]
    """A pattern for what it says when it cannot take up the session."""
    sandbox_probe: ClassVar[Sequence[str]] = ()
    """For a program with a sandbox of its own: arguments that start that, and nothing else."""
    status_of_exit_code: ClassVar[Mapping[int, int]] = {}
    """For a program that tells the HTTP status of a failure in no other way."""

    @abstractmethod
    def invocation(self, request: Request, scratch: Path) -> Invocation:
        """No program keeps its permissions with a session, so these are given on every turn.

        `scratch` is a directory outside the worktree that lasts as long as the attempt.
        """

    @abstractmethod
    def read(self, event: Document, transcript: Transcript) -> None:
        """Take in one line of JSON. An event of unknown shape is passed over."""

    def session_path(self, session: str, env: Mapping[str, str]) -> tuple[Path, str] | None:
        """A folder and a glob, for a program whose output leaves out what its session file has."""
        return None

    def read_session(self, record: Document, transcript: Transcript) -> None:  # noqa: B027
        """Take in one line that the attempt has added to that file."""

    def read_stderr(self, line: str, transcript: Transcript) -> None:  # noqa: B027
        """For a program that gives the cause of an error only in its log."""

    def complete(self, agent: Agent) -> Agent:
        refuse_settings(agent, "base_url", "params")
        return replace(agent, memory="own", has_tools=True)

    def check(self, agent: Agent, directory: Path, env: Mapping[str, str]) -> None:
        hint = f"install it with `npm install -g {self.package}`, then run it once to log in"
        require_program(agent, self.name, directory, env, hint=hint)
        if self.sandbox_probe and confines_itself(agent, env) and not agent.wrap:
            require_own_sandbox([self._installed(directory, env), *self.sandbox_probe], env)

    def _installed(self, worktree: Path, env: Mapping[str, str]) -> str:
        """PATH begins in the worktree, where an agent can put a file of this name."""
        folders = env.get("PATH", os.defpath).split(os.pathsep)
        outside = (f for f in folders if not Path(f).is_relative_to(worktree))
        found = shutil.which(self.name, path=os.pathsep.join(outside))
        return (
            found if found and found != shutil.which(self.name, path=env.get("PATH")) else self.name
        )

    def generate(self, request: Request) -> Reply:
        transcript = Transcript(request, request.session)
        try:
            log, failure = self._run(request, transcript)
        except Stop as stop:
            log, failure = "", stop.failure
        return settled(dataclasses.replace(transcript.so_far(), log=log, failure=failure))

    def _run(self, request: Request, transcript: Transcript) -> tuple[str, Failure | None]:
        self._find_session_file(transcript)
        transcript.session_file.skip_to_end()
        with TemporaryDirectory(prefix="turning-") as scratch:
            call = self.invocation(request, Path(scratch))
            finished, failure = launch(
                dataclasses.replace(request, prompt=call.stdin or request.prompt),
                [
                    self._installed(request.worktree, request.env),
                    *call.options,
                    *request.agent.args,
                    *call.operands,
                ],
                call.env,
                scratch=Path(scratch),
                on_stdout=lambda line: self._take_in(line, transcript),
                on_stderr=lambda line: self.read_stderr(line, transcript),
            )
        self._read_session_file(transcript)
        log, retrying = finished.stdout + finished.stderr, transcript.retrying
        if finished.timed_out:
            return log, retrying if retrying and retrying.kind == "rate_limit" else failure
        # A program that meets its budget with its last words exits with an error all the same.
        if transcript.answered and (not failure or transcript.kind == "budget"):
            return log, None
        resuming = request.session is not None
        if resuming and re.search(self.no_such_session, transcript.error + finished.stderr):
            return log, Failure("session_lost", f"{self.name} no longer has the session")
        error = transcript.error or (
            failure.detail if failure else f"{self.name} stopped before the end of its turn"
        )
        status = transcript.status or self.status_of_exit_code.get(finished.exit_code)
        if transcript.kind:
            return log, Failure(transcript.kind, error)
        diagnosed = transcript.diagnose(error, status, transcript.wait)
        if diagnosed.kind in ("crash", "login") and finished.sandbox_hint not in error:
            diagnosed = replace(diagnosed, detail=f"{diagnosed.detail}\n{finished.sandbox_hint}")
        return log, diagnosed

    def _take_in(self, line: str, transcript: Transcript) -> None:
        self.read(document(line), transcript)
        self._read_session_file(transcript)

    def _read_session_file(self, transcript: Transcript) -> None:
        self._find_session_file(transcript)
        for record in transcript.session_file.new_records():
            self.read_session(record, transcript)

    def _find_session_file(self, transcript: Transcript) -> None:
        session = transcript.session
        is_plain = session and session.replace("-", "").isalnum()  # it goes into a glob
        if session and is_plain and (path := self.session_path(session, transcript.request.env)):
            transcript.session_file.find(*path)


def confines_itself(agent: Agent, env: Mapping[str, str]) -> bool:
    """One sandbox cannot be relied on to start inside another, and ours holds the access."""
    return agent.access != "full" and not is_sandboxed(env)


def option(name: str, value: str | None) -> list[str]:
    # In one word, a value that starts with a dash cannot be taken for another option.
    return [f"--{name}={value}"] if value else []


def system_prompt_option(request: Request, name: str, *synonyms: str) -> list[str]:
    """Left out if the user's `args` give their own, which ours would replace or clash with."""
    theirs = tuple(f"--{each}" for each in (name, *synonyms))
    is_taken = any(word.startswith(theirs) for word in request.agent.args)
    return [] if is_taken else option(name, request.system_prompt)


def outbox_in_worktree(request: Request) -> str:
    """For permission patterns: unlike the worktree's own path, it has nothing to escape."""
    return request.outbox.relative_to(request.worktree).as_posix()
