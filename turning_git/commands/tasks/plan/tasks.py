"""The two forms of a plan: a `## ` heading for each task, or a checklist."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from turning_git.commands.start.run_name import slug
from turning_git.commands.tasks.plan.blocks import Block, Setting
from turning_git.commands.tasks.plan.settings import AFTER, split_settings
from turning_git.gates.parser.outline import Malformed
from turning_git.record.format.trailers import checksum

_BOX = re.compile(r"\[([ xX✓]?)\](?:\s+|$)")
_OPEN_BOX = re.compile(r"\[ ?\]")
_NESTED_OPEN_BOX = re.compile(r"\n\s*[-*+] \[ \]")
_ANY_BOX = re.compile(r"\[.{0,2}\](?!\()")


@dataclass(frozen=True)
class WrittenTask:
    name: str
    line: int
    text: str
    settings: Sequence[Setting] = ()
    is_ticked: bool = False


@dataclass
class _Section:
    heading: Block | None
    """None for what is under no `## ` heading."""
    blocks: list[Block] = field(default_factory=list)


def key_for(name: str) -> str:
    """Names that differ only in case or punctuation are one name."""
    return "-".join(re.findall(r"[^\W_]+", name.casefold()))


def tasks_in(
    blocks: Sequence[Block], lines: Sequence[str], keys: Collection[str]
) -> tuple[list[WrittenTask], str]:
    """Also gives the text that belongs to no task."""
    outside, sections = _sections(blocks)
    lists = [section for section in sections if section.blocks and _has_box(section.blocks[0])]
    boxes = [b for section in (outside, *lists) for b in section.blocks if _has_box(b)]
    others = [section.heading for section in sections if section.blocks and section not in lists]
    if boxes and others and others[0]:
        raise Malformed(
            others[0].line,
            f"this heading begins a task, but the box on line {boxes[0].line + 1} is a task too",
            hint="in a checklist, head other text with `###`; otherwise, write a sentence "
            "between a task's heading and its boxes",
        )
    rest = [b for b in blocks if b not in boxes] if boxes else outside.blocks
    for item in (*rest, *(box for box in boxes if not _OPEN_BOX.match(box.text))):
        if item.kind == "item" and _NESTED_OPEN_BOX.search(item.text):
            hint = "give this line an empty box, or do not indent the boxes below it"
            raise Malformed(item.line, "the boxes below this line belong to no task", hint=hint)
    settings, notes = split_settings([b for b in rest if b.kind != "heading"], keys)
    if settings:
        hint = "put them in the front matter, or below a task's heading, such as `## parser`"
        raise Malformed(settings[0].line, "these settings belong to no task", hint=hint)
    tasks = _checklist(boxes, keys) if boxes else [_headed(s, lines, keys) for s in sections]
    return tasks, _source(notes, lines)


def _sections(blocks: Sequence[Block]) -> tuple[_Section, list[_Section]]:
    current = outside = _Section(None)
    sections = []
    for block in blocks:
        if block.level == 2:
            sections.append(current := _Section(block))
        elif block.level == 1 and sections and not any(map(_has_box, blocks)):
            hint = "head a task with `##`, and a part of its text with `###`"
            raise Malformed(block.line, "a title stands among the tasks", hint=hint)
        elif block.level != 1 and not (block.level and _is_above_a_box(block, blocks, current)):
            current.blocks.append(block)
    return outside, sections


def _is_above_a_box(heading: Block, blocks: Sequence[Block], section: _Section) -> bool:
    """Such as `### Step 1` directly below `## Phase 1`."""
    below = next((block for block in blocks if block.line > heading.line), None)
    return not section.blocks and below is not None and _has_box(below)


def _has_box(block: Block) -> bool:
    return block.kind == "item" and _ANY_BOX.match(block.text) is not None


def _headed(section: _Section, lines: Sequence[str], keys: Collection[str]) -> WrittenTask:
    assert section.heading
    box = _BOX.match(section.heading.text)
    name = section.heading.text[box.end() if box else 0 :].strip("*: ").replace("`", "")
    settings, blocks = split_settings(section.blocks, keys)
    # A heading of several words says something that the text need not repeat.
    text = "\n\n".join(filter(None, [name if " " in name else "", _source(blocks, lines)]))
    return WrittenTask(name, section.heading.line, text, settings, bool(box and box[1].strip()))


def _checklist(boxes: Sequence[Block], keys: Collection[str]) -> list[WrittenTask]:
    tasks: list[WrittenTask] = []
    seen: Counter[str] = Counter()
    for item in boxes:
        if not (box := _BOX.match(item.text)):
            hint = "write `- [ ] ` before a task that is to be done, and `- [x] ` if it is done"
            raise Malformed(item.line, f"{item.text[:20]!r} has no box that is known", hint=hint)
        text, is_ticked = item.text[box.end() :], bool(box[1].strip())
        _require_no_settings(item, keys)
        name = _name_for(text)
        seen[name] += 1
        name += f"-{seen[name]}" if seen[name] > 1 else ""
        before = next((task.name for task in reversed(tasks) if not task.is_ticked), None)
        after = [Setting(AFTER, item.line, (before,))] if before else []
        if text:
            tasks.append(WrittenTask(name, item.line, text, after, is_ticked))
    return tasks


def _require_no_settings(item: Block, keys: Collection[str]) -> None:
    for number, line in enumerate(item.text.split("\n"), item.line):
        if (found := re.match(r"[-*+] ([a-z-]+):", line)) and found[1] in keys:
            hint = "put it in the front matter, or give each task a heading, such as `## parser`"
            raise Malformed(number, f"a checklist's task takes no `{found[1]}`", hint=hint)


def _name_for(text: str) -> str:
    """It depends on the whole first line, and not on the task's place in the list."""
    first = text.partition("\n")[0]
    name, words = slug(first), key_for(first.replace("'", ""))
    return name if name == words else f"{name}-{checksum(words)[:4]}"


def _source(blocks: Sequence[Block], lines: Sequence[str]) -> str:
    text, end = "", 0
    for block in blocks:
        own = block.text if block.kind == "prose" else "\n".join(lines[block.line : block.end])
        text, end = text + ("\n" if block.line == end else "\n\n") + own.rstrip(), block.end
    return text.strip()
