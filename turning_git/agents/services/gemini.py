"""Google's Gemini API."""

from collections.abc import Sequence

from turning_git.agents.replies import Document
from turning_git.agents.services.service import ChatMessage, Completion, Service
from turning_git.agents.usage import tokens
from turning_git.record.agents import Usage

_ROLES = {"user": "user", "assistant": "model"}


class GeminiApi(Service):
    url = "https://generativelanguage.googleapis.com"
    url_env = "GOOGLE_GEMINI_BASE_URL"
    key_env = "GEMINI_API_KEY"
    format_fields = ("responseMimeType", "responseSchema", "responseJsonSchema")

    def headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key} if key else {}

    def call(self, model: str, messages: Sequence[ChatMessage]) -> tuple[str, Document]:
        contents = [
            {"role": _ROLES[m["role"]], "parts": [{"text": m["content"]}]} for m in messages
        ]
        return f"/v1beta/models/{model}:generateContent", {"contents": contents}

    def structured(self, schema: Document) -> Document:
        wanted = {"responseMimeType": "application/json", "responseJsonSchema": schema}
        return {"generationConfig": wanted}

    def read(self, body: Document) -> Completion | None:
        match body:
            case {"candidates": [dict(candidate), *_]}:
                text = _text(candidate.get("content"))
                reason = candidate.get("finishReason", "STOP")
            case {"promptFeedback": {"blockReason": str(reason)}}:
                text = ""
            case _:
                return None
        report = body.get("usageMetadata")
        usage = Usage(
            tokens(report, "promptTokenCount"),
            tokens(report, "candidatesTokenCount", "thoughtsTokenCount"),
            cached_tokens=tokens(report, "cachedContentTokenCount"),
        )
        return Completion(text, usage, cut_by=None if reason == "STOP" else reason)


def _text(content: object) -> str:
    match content:
        case {"parts": list(parts)}:
            return "".join(map(_text, parts))
        case {"thought": True}:
            return ""
        case {"text": str(text)}:
            return text
    return ""


HARNESS = GeminiApi()
