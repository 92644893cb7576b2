"""Finding the messages in a reply, for agents that cannot write files."""

import re
from typing import NamedTuple

_FENCE = re.compile(r"([ \t]*)(`{3,}|~{3,})[ \t]*([^`\s]*)[^`]*")


class Block(NamedTuple):
    text: str
    is_whole: bool = True


def blocks_in_reply(reply: str) -> list[Block]:
    """The blocks marked `turning`, other than quoted ones and those inside another block.

    Models put code blocks inside one without lengthening its fence, which Markdown would cut
    short. So here a fence that names a language opens a block even inside another.
    """
    blocks: list[Block] = []
    fences: list[str] = []
    lines: list[str] | None = None
    indent = ""
    for line in reply.replace("\r\n", "\n").split("\n"):
        fence = _FENCE.fullmatch(line)
        if fence and fences and not fence[3] and fence[2].startswith(fences[-1]):
            fences.pop()
        elif fence and not fences:
            fences.append(fence[2])
            lines, indent = ([] if fence[3].lower() == "turning" else None), fence[1]
            continue
        elif fence and fence[3] and fence[2].startswith(fences[-1]):
            if lines is None and fence[3].lower() == "turning":
                blocks[-1:] = [block._replace(is_whole=False) for block in blocks[-1:]]
            fences.append(fence[2])
        if lines is not None and fences:
            lines.append(line.removeprefix(indent))
        elif lines is not None:
            blocks.append(Block("\n".join(lines) + "\n"))
            lines = None
    if lines is not None:
        blocks.append(Block("\n".join(lines) + "\n", is_whole=False))
    elif fences:  # a bare fence inside the last block was taken for its end
        blocks[-1:] = [block._replace(is_whole=False) for block in blocks[-1:]]
    return blocks
