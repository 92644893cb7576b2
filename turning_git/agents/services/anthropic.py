"""Anthropic's Messages API."""

from collections.abc import Sequence

from turning_git.agents.replies import Document
from turning_git.agents.services.schemas import only_shape
from turning_git.agents.services.service import ChatMessage, Completion, Service
from turning_git.agents.usage import tokens
from turning_git.record.agents import Usage

_MOST_TOKENS = 16_000  # the API has no default
_FINISHED = ("end_turn", "stop_sequence", "refusal", None)


class Anthropic(Service):
    url = "https://api.anthropic.com"
    url_env = "ANTHROPIC_BASE_URL"
    key_env = "ANTHROPIC_API_KEY"
    format_fields = ("format", "output_format")

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def call(self, model: str, messages: Sequence[ChatMessage]) -> tuple[str, Document]:
        return "/v1/messages", {"model": model, "max_tokens": _MOST_TOKENS, "messages": messages}

    def structured(self, schema: Document) -> Document:
        shape = only_shape(schema)
        return (
            {"output_config": {"format": {"type": "json_schema", "schema": shape}}} if shape else {}
        )

    def read(self, body: Document) -> Completion | None:
        blocks, reason, report = body.get("content"), body.get("stop_reason"), body.get("usage")
        if not isinstance(blocks, list):
            return None
        text, cached = "".join(map(_text, blocks)), "cache_read_input_tokens"
        usage = Usage(
            tokens(report, "input_tokens", cached, "cache_creation_input_tokens"),
            tokens(report, "output_tokens"),
            cached_tokens=tokens(report, cached),
        )
        refusal = (text.strip() or "it gave no reason") if reason == "refusal" else ""
        return Completion(text, usage, None if reason in _FINISHED else str(reason), refusal)


def _text(block: object) -> str:
    match block:
        case {"type": "text", "text": str(text)}:
            return text
    return ""


HARNESS = Anthropic()
