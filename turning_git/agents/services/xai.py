"""xAI's API: Chat Completions, with its own way of counting."""

from turning_git.agents.services.openai import OpenAI
from turning_git.agents.usage import added, tokens
from turning_git.record.agents import Usage

_TICKS_PER_DOLLAR = 10**10


class XAI(OpenAI):
    url = "https://api.x.ai/v1"
    url_env = "XAI_BASE_URL"
    key_env = "XAI_API_KEY"

    def usage(self, report: object) -> Usage:
        # Here reasoning is billed on top of `completion_tokens`, not counted within them.
        details = report.get("completion_tokens_details") if isinstance(report, dict) else None
        ticks = tokens(report, "cost_in_usd_ticks")
        extra = Usage(
            output_tokens=tokens(details, "reasoning_tokens"),
            cost_usd=None if ticks is None else ticks / _TICKS_PER_DOLLAR,
        )
        return added([super().usage(report), extra])


HARNESS = XAI()
