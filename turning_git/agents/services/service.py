"""The caller that all HTTP harnesses share. Each adds its request and reads its own response."""

import dataclasses
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, ClassVar, Literal, TypedDict
from urllib.parse import urlsplit

from msgspec.structs import replace

from turning_git.agents.diagnosis import diagnose, wait_in_headers
from turning_git.agents.protocol import Reply, Request, refuse_settings
from turning_git.agents.replies import Document, document, our_session, settled, show, timed_out
from turning_git.agents.services.params import names_in, params_of, require_usable, with_params
from turning_git.errors import TurningError
from turning_git.record.agents import Agent, Failure, Usage

if TYPE_CHECKING:
    from turning_git.agents.services.transport import Response

_BAD_REQUEST = (400, 422, 500, 501)  # local servers fail on a schema that they cannot compile
_ABOUT_SCHEMA = re.compile(
    r"schema|(?<![a-z])format|grammar|structured|json.mode|output_config", re.I
)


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
    format_fields: ClassVar[tuple[str, ...]]
    """With one of these in `params`, the user has chosen the format, and no schema is added."""

    def __init__(self) -> None:
        self._refused_schemas: set[tuple[str, Agent, str]] = set()

    @abstractmethod
    def call(self, model: str, messages: Sequence[ChatMessage]) -> tuple[str, Document]:
        """The path to post to, and the body."""

    @abstractmethod
    def structured(self, schema: Document) -> Document:
        """The fields that hold the answer to a JSON Schema. Empty if it cannot be done."""

    @abstractmethod
    def read(self, body: Document) -> Completion | None:
        """None if the body holds no answer."""

    def fitted(self, body: Document, server: Server) -> Document:
        """The body again, for a service that has questions for its server first."""
        return body

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def base_url(self, agent: Agent, env: Mapping[str, str]) -> str:
        return (agent.base_url or env.get(self.url_env) or self.url).rstrip("/")

    def complete(self, agent: Agent) -> Agent:
        if not agent.model:
            raise TurningError(
                f"{agent.harness} needs a model's name", hint=f"write {agent.harness}/NAME"
            )
        refuse_settings(agent, "args", "wrap", "effort")
        params = params_of(agent)
        require_usable(params)
        takes_schema = names_in(params).isdisjoint(self.format_fields)
        return replace(agent, memory="replayed", has_tools=False, takes_schema=takes_schema)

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
        """Without the schema if the server refuses it: many that imitate an API have only part."""
        agent, deadline = request.agent, monotonic() + request.seconds
        shape = self.structured(request.schema) if request.schema else {}
        offer, note = (self.base_url(agent, request.env), agent, repr(shape)), ""
        if offer in self._refused_schemas:
            shape = {}
        try:
            response = self._post(request, key, shape, deadline)
            if shape and response.status in _BAD_REQUEST and _ABOUT_SCHEMA.search(response.text):
                note = f"Asked again without structured output, after: {_text_of(response, key)}"
                response = self._post(request, key, {}, deadline)
                self._refused_schemas.update([offer] if response.status == 200 else [])
        except TimeoutError:
            return Reply(failure=timed_out(request))
        except ConnectionError as error:
            return Reply(failure=Failure("crash", str(error)))
        reply = self._reply(request, response, _text_of(response, key))
        return dataclasses.replace(reply, log="\n".join(filter(None, (note, reply.log))))

    def _post(self, request: Request, key: str, shape: Document, deadline: float) -> "Response":
        from turning_git.agents.services import transport  # httpx is slow to import

        assert request.agent.model
        path, body = self.call(request.agent.model, _conversation(request))
        body = with_params(body | shape, params_of(request.agent))
        url = self.base_url(request.agent, request.env)

        def send(path: str, body: object) -> transport.Response:
            return transport.send(url + path, self.headers(key), body, deadline - monotonic())

        server = Server(url, lambda path, body: document(send(path, body).text))
        return send(path, self.fitted(body, server))

    def _reply(self, request: Request, response: "Response", log: str) -> Reply:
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


def _text_of(response: "Response", key: str) -> str:
    """Some servers quote the key that they refuse."""
    return response.text.replace(key, "[key]") if key else response.text


def _conversation(request: Request) -> list[ChatMessage]:
    messages: list[ChatMessage] = []
    for prompt, result in request.history() if request.session else ():
        messages.append(ChatMessage(role="user", content=prompt))
        messages.append(ChatMessage(role="assistant", content=result))
    return [*messages, ChatMessage(role="user", content=request.prompt)]
