"""A message or a result as the board, the threads and envelopes show it."""

import json

from turning_git.record.events import (
    Artifact,
    BranchMerged,
    Joined,
    Message,
    MessageRejected,
    UserEdit,
)
from turning_git.record.format import layout
from turning_git.record.state import News, Result, State
from turning_git.views.joins import join_entry
from turning_git.views.subjects import route, title
from turning_git.views.text import headline, listed, one_line, quoted


def entry(state: State, news: News) -> str:
    match news:
        case Message():
            return _message(news)
        case Result():
            return f"{_result_heading(state, news)}\n{quoted(news.event.result)}"
        case MessageRejected():
            heading = f"### Your message file {one_line(news.claim.file, 200)} was rejected"
            cause = quoted(f"{news.reason}\nhint: {news.hint}")
            began = f"\nIt began:\n{quoted(news.original)}" if news.original.strip() else ""
            return f"{heading}\nNobody has seen it. Mend it and send it again.\n{cause}{began}"
        case Artifact():
            where = f"{layout.RUN_DIR}/{layout.artifact(news.tag)}"
            name = one_line(news.name, 200)
            return f"### {news.sender} published {name} v{news.version}\nNewest version: {where}"
        case Joined():
            return join_entry(state, news)
        case UserEdit():
            files = listed(news.change.files, news.change.count) if news.change else "no code"
            return f"### The user edited the worktree\nChanged: {files}"
        case BranchMerged():
            files = listed(news.change.files, news.change.count) if news.change else ""
            lines = [f"### {news.name} was merged into the code", f"Changed: {files or 'no code'}"]
            lines += [f"The base is now commit {news.base.commit}."] if news.base else []
            subjects = quoted("\n".join(news.subjects))
            return "\n".join(
                [*lines, *(["Its newest commits:", subjects] if news.subjects else [])]
            )


def pointer(state: State, news: News) -> str:
    """The short form, which says where the rest is."""
    if isinstance(news, Result):
        event = news.event
        file = layout.try_file(event.address, event.turn, news.tries, "result.md")
        return f"{_result_heading(state, news)}\nRead it in {layout.RUN_DIR}/{file}"
    if isinstance(news, Message):
        where = f"The whole of {news.id} is in {layout.RUN_DIR}/{layout.EVENTS}"
        return f"### {route(news)}\n{quoted(headline(news.body))}\n{where}"
    return entry(state, news)


def _message(message: Message) -> str:
    remarks = [
        f"in reply to {message.reply_to}" if message.reply_to else "",
        "closes it" if message.closes else "",
        f"owner {message.owner}" if message.owner else "",
        f"due {message.due}" if message.due else "",
        "out of turn" if message.out_of_turn else "",
    ]
    lines = [
        f"### {route(message)} ({', '.join(filter(None, [f'turn {message.turn}', *remarks]))})"
    ]
    if message.body.strip():
        lines.append(quoted(message.body))
    if message.data:
        lines.append(quoted(f"data: {json.dumps(message.data, ensure_ascii=False)}"))
    for attached in message.artifacts:
        lines.append(f"Artifact: {one_line(attached.name, 200)}@v{attached.version}")
    return "\n".join(lines)


def _result_heading(state: State, result: Result) -> str:
    event = result.event
    verdicts = {"UNCHECKED": "", "TODO": " (FAIL)", "DONE": " (FAIL, with no tries left)"}
    verdict = verdicts.get(event.state, f" ({event.state})")
    lines = [f"### Result of turn {event.turn}, {title(state, event.address)}{verdict}"]
    if event.set_aside:
        lines.append(f"Edits that were taken out of the code: {listed(event.set_aside)}")
    elif result.files:
        lines.append(f"Changed: {listed(result.files, result.file_count)}")
    return "\n".join(lines)
