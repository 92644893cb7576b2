"""OpenAI's Chat Completions, and every server that imitates it."""

from collections.abc import Sequence

from turning_git.agents.replies import Document
from turning_git.agents.services.schemas import is_strict
from turning_git.agents.services.service import ChatMessage, Completion, Service
from turning_git.agents.usage import tokens
from turning_git.record.agents import Usage

# Servers have many words for a normal end, and few for the other kind.
_UNFINISHED = ("length", "content_filter", "error")


class OpenAI(Service):
    url = "https://api.openai.com/v1"
    url_env = "OPENAI_BASE_URL"
    key_env = "OPENAI_API_KEY"
    format_fields = ("response_format", "grammar", "json_schema")

    def call(self, model: str, messages: Sequence[ChatMessage]) -> tuple[str, Document]:
        return "/chat/completions", {"model": model, "messages": messages}

    def structured(self, schema: Document) -> Document:
        described = {"name": "answer", "schema": schema, "strict": is_strict(schema)}
        return {"response_format": {"type": "json_schema", "json_schema": described}}

    def read(self, body: Document) -> Completion | None:
        match body:
            case {"choices": [{"message": dict(message)} as choice, *_]}:
                reason, content = choice.get("finish_reason"), message.get("content")
                return Completion(
                    _text(content),
                    self.usage(body.get("usage")),
                    cut_by=reason if reason in _UNFINISHED else None,
                    refusal=_text(message.get("refusal")).strip() or _refusal_among(content),
                )
        return None

    def usage(self, report: object) -> Usage:
        given = report if isinstance(report, dict) else {}
        cost = given.get("cost")  # OpenRouter's addition
        return Usage(
            tokens(report, "prompt_tokens"),
            tokens(report, "completion_tokens"),
            cost if isinstance(cost, float | int) else None,
            tokens(given.get("prompt_tokens_details"), "cached_tokens"),
        )


def _text(content: object) -> str:
    match content:
        case str(text) | {"type": "text", "text": str(text)}:
            return text
        case list(parts):
            return "".join(map(_text, parts))
    return ""


def _refusal_among(content: object) -> str:
    parts = content if isinstance(content, list) else []
    return "".join(_text(part.get("refusal")) for part in parts if isinstance(part, dict))


HARNESS = OpenAI()
