"""The caller that all HTTP harnesses share. Each adds its request and reads its own response."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import ClassVar, Literal, TypedDict
from urllib.parse import urlsplit

from msgspec.structs import replace

from turning_git.agents.diagnosis import diagnose, wait_in_headers
from turning_git.agents.protocol import Reply, Request, refuse_settings
from turning_git.agents.replies import Document, document, our_session, settled, show, timed_out
from turning_git.errors import TurningError
from turning_git.record.agents import Agent, Failure, Usage


class ChatMessage(TypedDict):
    role: Literal["user", "assistant"]
    content: str


@dataclass(frozen=True)
class Completion:
    text: str
    usage: Usage
    cut_by: str | None = None
    """Why the model stopped, if it had not finished."""
    refusal: str = ""
    """What it said instead of answering."""


@dataclass(frozen=True)
class Server:
    url: str
    ask: Callable[[str, object], Document]
    """Posts a body to a path, or gets the path if the body is None."""


class Service(ABC):
    url: ClassVar[str]
    url_env: ClassVar[str]
    key_env: ClassVar[str]
    needs_key: ClassVar[bool] = True
    """At `url`. Another server may well need none."""

    @abstractmethod
    def call(self, model: str, messages: Sequence[ChatMessage]) -> tuple[str, Document]:
        """The path to post to, and the body."""

    @abstractmethod
    def read(self, body: Document) -> Completion | None:
        """None if the body holds no answer."""

    def fitted(self, body: Document, server: Server) -> Document:
        """The body again, for a service that has questions for its server first."""
        return body

    def authorization(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"}

    def base_url(self, agent: Agent, env: Mapping[str, str]) -> str:
        return (agent.base_url or env.get(self.url_env) or self.url).rstrip("/")

    def complete(self, agent: Agent) -> Agent:
        if not agent.model:
            raise TurningError(
                f"{agent.harness} needs a model's name", hint=f"write {agent.harness}/NAME"
            )
        refuse_settings(agent, "args", "wrap", "effort")
        return replace(agent, memory="replayed", has_tools=False)

    def check(self, agent: Agent, directory: Path, env: Mapping[str, str]) -> None:
        self._key(agent, env)
        try:
            url = urlsplit(self.base_url(agent, env))
            usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise TurningError(
                f"the address of {agent.title} is not an http:// or https:// URL",
                hint="correct `base_url`" if agent.base_url else f"correct {self.url_env}",
            )

    def generate(self, request: Request) -> Reply:
        try:
            key = self._key(request.agent, request.env)
        except TurningError as error:
            return Reply(failure=Failure("login", f"{error}; {error.hint}"))
        show(request, f"asking {request.agent.title}")
        reply = settled(self._ask(request, key))
        show(request, reply.text)
        return dataclasses.replace(reply, session=our_session(request))

    def _ask(self, request: Request, key: str) -> Reply:
        from turning_git.agents.services import transport  # httpx is slow to import

        assert request.agent.model
        path, body = self.call(request.agent.model, _conversation(request))
        url, deadline = self.base_url(request.agent, request.env), monotonic() + request.seconds
        headers = self.authorization(key) if key else {}

        def send(path: str, body: object) -> transport.Response:
            return transport.send(url + path, headers, body, deadline - monotonic())

        try:
            server = Server(url, lambda path, body: document(send(path, body).text))
            response = send(path, self.fitted(body, server))
        except TimeoutError:
            return Reply(failure=timed_out(request))
        except ConnectionError as error:
            return Reply(failure=Failure("crash", str(error)))
        # Some servers quote the key that they refuse.
        log = response.text.replace(key, "[key]") if key else response.text
        received = document(response.text)
        answer = self.read(received) if response.status == 200 else None
        if answer is None:
            failure = diagnose(
                f"HTTP {response.status} from {request.agent.title}: {log}",
                response.status,
                wait_in_headers(response.headers),
                resuming=request.session is not None,
            )
            return Reply(log=log, failure=failure)
        model = received.get("model") or received.get("modelVersion")
        usage = replace(answer.usage, model=model if isinstance(model, str) else None)
        if answer.refusal or answer.cut_by:
            refused = answer.refusal and f"the model refused: {answer.refusal}"
            failure = Failure("crash", refused or f"the reply was cut short: {answer.cut_by}")
            return Reply(usage=usage, log=log, failure=failure)
        return Reply(answer.text, usage=usage)

    def _key(self, agent: Agent, env: Mapping[str, str]) -> str:
        name = agent.key_env or self.key_env
        key = env.get(name, "").strip()
        required = agent.key_env or (self.needs_key and self.base_url(agent, env) == self.url)
        if required and not key:
            raise TurningError(f"{agent.title} needs a key", hint=f"set {name}")
        if not (key.isascii() and key.isprintable()):
            raise TurningError(f"{name} has characters that no key has", hint="set it again")
        return key


def _conversation(request: Request) -> list[ChatMessage]:
    messages: list[ChatMessage] = []
    for prompt, result in request.history() if request.session else ():
        messages.append(ChatMessage(role="user", content=prompt))
        messages.append(ChatMessage(role="assistant", content=result))
    return [*messages, ChatMessage(role="user", content=request.prompt)]
