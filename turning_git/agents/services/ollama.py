"""Ollama, through its own API: the one that imitates OpenAI's cannot set the context's size."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from turning_git.agents.replies import Document
from turning_git.agents.services.ollama_host import CLOUD, PORT, ollama_url
from turning_git.agents.services.params import merged, names_in
from turning_git.agents.services.service import ChatMessage, Completion, Server, Service
from turning_git.agents.usage import tokens
from turning_git.record.agents import Agent, Usage

_BYTES_PER_TOKEN = 2  # prose has about 4; code and digits have fewer
_ROOM_FOR_REPLY = 16_000  # a model that thinks does so in the same context


class Ollama(Service):
    url = f"http://localhost:{PORT}"
    url_env = "OLLAMA_HOST"
    key_env = "OLLAMA_API_KEY"
    needs_key = False
    format_fields = ("format",)

    def __init__(self) -> None:
        super().__init__()
        self._own_sizes: dict[tuple[str, str], int | None] = {}

    def complete(self, agent: Agent) -> Agent:
        # In an expression a colon starts the label, so a tag is written with `@`.
        return super().complete(replace(agent, model=agent.model and agent.model.replace("@", ":")))

    def base_url(self, agent: Agent, env: Mapping[str, str]) -> str:
        return ollama_url(super().base_url(agent, env))

    def call(self, model: str, messages: Sequence[ChatMessage]) -> tuple[str, Document]:
        return "/api/chat", {
            "model": model,
            "messages": messages,
            "stream": False,
            # Left to itself, Ollama drops whatever does not fit and says nothing.
            "truncate": False,
            "shift": False,
        }

    def structured(self, schema: Document) -> Document:
        return {"format": schema}

    def fitted(self, body: Document, server: Server) -> Document:
        """Names a size of context only where Ollama's own would be too small."""
        model = str(body.get("model"))
        if "num_ctx" in names_in(body):
            return body  # the user's choice
        if server.url == CLOUD or model.endswith((":cloud", "-cloud")):
            return body  # these have the largest that the model allows
        size = sum(len(message["content"].encode()) for message in body["messages"])
        needed = size // _BYTES_PER_TOKEN + _ROOM_FOR_REPLY
        # Asked once, since asking loads the model again if we have since given it a larger size.
        key = (server.url, model)
        if self._own_sizes.get(key) is None:
            self._own_sizes[key] = _own_size(model, server)
        if needed <= (self._own_sizes[key] or 0):
            return body
        # Powers of two, since each new size reloads the model.
        return merged(body, {"options": {"num_ctx": 1 << needed.bit_length()}})

    def read(self, body: Document) -> Completion | None:
        match body:
            case {"message": {"content": str(text)}, "done": True}:
                usage = Usage(tokens(body, "prompt_eval_count"), tokens(body, "eval_count"))
                return Completion(
                    text, usage, "length" if body.get("done_reason") == "length" else None
                )
        return None


def _own_size(model: str, server: Server) -> int | None:
    """The context that the model gets when no size is asked for, or 0 if the server does not say.

    It can come from the Modelfile, the server's settings or its memory, and shows only once the
    model is loaded, which a request without a prompt does. None if it could not be loaded.
    """
    if not server.ask("/api/generate", {"model": model, "stream": False}).get("done"):
        return None
    names = (model.lower(), f"{model.lower()}:latest")
    loaded = server.ask("/api/ps", None).get("models")
    for each in loaded if isinstance(loaded, list) else ():
        match each:
            case {"name": str(name), "context_length": int(size)} if name.lower() in names:
                return size
    return 0


HARNESS = Ollama()
