"""The runner that all programs share. Each adds its command line and reads its own events."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

from msgspec.structs import replace

from turning_git.agents.diagnosis import diagnose
from turning_git.agents.launch import launch, require_program
from turning_git.agents.programs.transcript import SessionLost, Transcript
from turning_git.agents.protocol import Reply, Request, refuse_settings
from turning_git.agents.replies import Document, document, settled
from turning_git.agents.usage import since
from turning_git.record.agents import Agent, Failure, Usage


@dataclass(frozen=True)
class Invocation:
    options: Sequence[str]
    operands: Sequence[str] = ()
    """What has to come after the user's `args`."""
    env: Mapping[str, str] = field(default_factory=dict)


class Program(ABC):
    name: ClassVar[str]
    package: ClassVar[str]
    """Its name on npm."""
    no_such_session: ClassVar[str]
    """What it says when it cannot find the session."""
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

    def complete(self, agent: Agent) -> Agent:
        refuse_settings(agent, "base_url", "key_env")
        return replace(agent, memory="own", has_tools=True)

    def check(self, agent: Agent, directory: Path, env: Mapping[str, str]) -> None:
        hint = f"install it with `npm install -g {self.package}`, then run it once to log in"
        require_program(agent, self.name, directory, env, hint=hint)

    def generate(self, request: Request) -> Reply:
        transcript = Transcript(request, request.session)
        try:
            log, failure = self._run(request, transcript)
        except SessionLost as lost:
            log, failure = "", Failure("session_lost", str(lost))
        meter = request.meter if request.session else Usage()
        totals = transcript.totals
        usage = transcript.usage if totals is None else since(meter, totals)
        return settled(
            Reply(transcript.text, transcript.session, usage, totals or meter, log, failure)
        )

    def _run(self, request: Request, transcript: Transcript) -> tuple[str, Failure | None]:
        with TemporaryDirectory(prefix="turning-") as scratch:
            call = self.invocation(request, Path(scratch))
            finished, failure = launch(
                request,
                [self.name, *call.options, *request.agent.args, *call.operands],
                call.env,
                scratch=Path(scratch),
                on_stdout=lambda line: self.read(document(line), transcript),
            )
        log = finished.stdout + finished.stderr
        if finished.timed_out or (transcript.answered and not failure):
            return log, failure
        resuming = request.session is not None
        if resuming and self.no_such_session in transcript.error + finished.stderr:
            return log, Failure("session_lost", f"{self.name} no longer has the session")
        error = transcript.error or (
            failure.detail if failure else f"{self.name} stopped before the end of its turn"
        )
        status = transcript.status or self.status_of_exit_code.get(finished.exit_code)
        return log, diagnose(error, status, transcript.wait, resuming=resuming)


def option(name: str, value: str | None) -> list[str]:
    # In one word, a value that starts with a dash cannot be taken for another option.
    return [f"--{name}={value}"] if value else []


def outbox_in_worktree(request: Request) -> str:
    """For permission patterns: unlike the worktree's own path, it has nothing to escape."""
    return request.outbox.relative_to(request.worktree).as_posix()
