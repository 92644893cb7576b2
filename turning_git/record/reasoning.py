"""Telling a model's answer from the reasoning that it wrote out first."""

import re

_TAGS = "think|thinking|thought|reasoning|seed:think"
# A block that never ends takes all the rest with it, since a draft is no answer.
_BLOCK = re.compile(
    rf"[\s\ufeff]*+(?:<({_TAGS})>.*?(?:</\1>|\Z)"
    r"|\[THINK\].*?(?:\[/THINK\]|\Z)"
    r"|◁think▷.*?(?:◁/think▷|\Z)"
    r"|<\|channel\|>analysis<\|message\|>.*?(?:<\|channel\|>final.*?<\|message\|>|\Z))\s*",
    re.DOTALL | re.IGNORECASE,
)
# Some chat templates put the opening tag in the prompt. No string of JSON ends or begins a line.
_END_ALONE = re.compile(r"^</think>\s*|</think>[ \t\r]*\n\s*", re.MULTILINE)
_FENCE = re.compile(r"^ *```", re.MULTILINE)


def split_reasoning(reply: str) -> tuple[str, str]:
    """The reasoning and the answer. Tags later in an answer are its text."""
    start = 0
    while block := _BLOCK.match(reply, start):
        start = block.end()
    if not start and (end := _END_ALONE.search(reply)):
        before = reply[: end.start()]
        if "<think>" not in before and len(_FENCE.findall(before)) % 2 == 0:
            start = end.end()
    return reply[:start], reply[start:]


def answer_in(reply: str) -> str:
    return split_reasoning(reply)[1]
