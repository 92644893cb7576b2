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
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_LATER = re.compile(
    # In code, in a string of JSON, in quotes or in the middle of a sentence, a tag is only text.
    rf"```.*?```|`[^`\n]+`|[{{\[:,]\s*+{_STRING}(?=\s*[,:}}\]])|^{_STRING}\s*\Z"
    r"""|["']</think>["']|(?<=\w )</think>(?= [a-z]|[,.])"""
    r"|(?P<block>(?:^[ \t]*|(?<=[.!:])|(?<=[.!:] ))<think>.*?(?:</think>|\Z)\s*)"
    r"|<think>(?:.*?</think>|.*)"
    # Some chat templates put the opening tag in the prompt.
    r"|(?P<end></think>\s*)",
    re.DOTALL | re.MULTILINE,
)


def split_reasoning(reply: str) -> tuple[str, str]:
    """The reasoning and the answer."""
    start = 0
    while block := _BLOCK.match(reply, start):
        start = block.end()
    reasoning, answer = reply[:start], ""
    for found in _LATER.finditer(reply, start) if "think>" in reply else ():
        if found["block"]:
            reasoning += found[0]
            answer, start = answer + reply[start : found.start()], found.end()
        elif found["end"]:
            reasoning, answer, start = reply[: found.end()], "", found.end()
    return reasoning, answer + reply[start:]


def answer_in(reply: str) -> str:
    return split_reasoning(reply)[1]
