"""Ollama, through its own API: the one that imitates OpenAI's cannot set the context's size."""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from turning_git.agents.replies import Document
from turning_git.agents.services.service import ChatMessage, Completion, Service
from turning_git.agents.usage import tokens
from turning_git.record.agents import Agent, Usage

_PORT = 11434
_BYTES_PER_TOKEN = 2  # prose has about 4; code and digits have fewer
_ROOM_FOR_REPLY = 6000


class Ollama(Service):
    url = f"http://localhost:{_PORT}"
    url_env = "OLLAMA_HOST"
    key_env = "OLLAMA_API_KEY"
    needs_key = False

    def complete(self, agent: Agent) -> Agent:
        # In an expression a colon starts the label, so a tag is written with `@`.
        return super().complete(replace(agent, model=agent.model and agent.model.replace("@", ":")))

    def base_url(self, agent: Agent, env: Mapping[str, str]) -> str:
        address = super().base_url(agent, env)
        if "://" in address:
            return address
        # OLLAMA_HOST may be a host, a host and a port, or only a port.
        host = f"localhost{address}" if address.startswith(":") else address
        return f"http://{host}" if re.search(r":\d+$", host) else f"http://{host}:{_PORT}"

    def call(self, model: str, messages: Sequence[ChatMessage]) -> tuple[str, object]:
        size = sum(len(message["content"].encode()) for message in messages)
        needed = size // _BYTES_PER_TOKEN + _ROOM_FOR_REPLY
        return "/api/chat", {
            "model": model,
            "messages": messages,
            "stream": False,
            # Left to itself, Ollama drops whatever does not fit and says nothing.
            "truncate": False,
            "shift": False,
            # Powers of two, since each new size reloads the model.
            "options": {"num_ctx": 1 << needed.bit_length()},
        }

    def read(self, body: Document) -> Completion | None:
        match body:
            case {"message": {"content": str(text)}, "done": True}:
                usage = Usage(tokens(body, "prompt_eval_count"), tokens(body, "eval_count"))
                return Completion(
                    text, usage, "length" if body.get("done_reason") == "length" else None
                )
        return None


HARNESS = Ollama()
