"""final.md: the outcome, the evidence, the loose ends and who owns them."""

from turning_git.record.events import USER, Ending, LooseEnd, MessageRejected
from turning_git.record.format import layout
from turning_git.record.rules import Check
from turning_git.record.state import State
from turning_git.views.feedback import feedback
from turning_git.views.files.review_pages import CAVEAT, review_sections
from turning_git.views.subjects import title
from turning_git.views.text import counted, excerpt, headline, one_line, quoted

_MOST_LOOSE_ENDS = 200


def final_page(state: State) -> str:
    ends = loose_ends(state)[:_MOST_LOOSE_ENDS]
    owners: dict[str, list[str]] = {}
    for number, end in enumerate(ends, 1):
        owners.setdefault(title(state, end.owner), []).append(str(number))
    sections = {
        "Outcome": f"{outcome(state)}\n\n{quoted(excerpt(state.definition.goal, 2000))}",
        **review_sections(state),
        "Evidence": _evidence(state, state.ending) if state.ending else "Nothing was judged.",
        "Loose ends": "\n".join(f"{n}. {one_line(end.what, 400)}" for n, end in enumerate(ends, 1)),
        "Owners": "\n".join(f"- {owner}: {', '.join(items)}" for owner, items in owners.items()),
    }
    body = "\n\n".join(f"## {heading}\n\n{text or 'None.'}" for heading, text in sections.items())
    return f"# {state.run}: {state.status}\n\n{body}\n"


def outcome(state: State) -> str:
    planned = counted(state.turns_total, "item" if state.items else "turn")
    turns = f"after {state.turns_done} of {planned}"
    ending = state.ending
    if state.status == "cancelled":
        return f"Cancelled {turns}."
    if ending is None:
        return f"Extended {turns}, so there is no verdict yet."
    words = {"completed": "Completed", "failed": "Failed", "needs_review": "Needs review"}
    ruling = " by the user's ruling" if ending.ruled else ""
    return f"{words[state.status]}{ruling} {turns}: {state.mode.result(state, ending.checks)}."


def loose_ends(state: State) -> list[LooseEnd]:
    ends = []
    if state.ending:
        failing = (check.rule for check in state.ending.checks if check.fired)
        if state.ending.verdict == "FAIL":
            ends += [LooseEnd(f"{rule} does not pass", USER) for rule in failing]
        ends += state.ending.doubts
    ends += [end for end in map(unheard, state.unheard if state.ending else ()) if end not in ends]
    for request in state.requests.values():
        end = open_request(request.message.kind, request.message.id, request.message.body)
        if LooseEnd(end, request.owner) not in ends[:_MOST_LOOSE_ENDS]:
            ends.append(LooseEnd(end, request.owner))
    return ends


def unheard(rejected: MessageRejected) -> LooseEnd:
    where = f"; it is in {layout.rejected(rejected.seq)}" if rejected.original else ""
    return LooseEnd(f"a message from {rejected.sender} was rejected and never sent again{where}")


def open_request(kind: str, message_id: str, body: str) -> str:
    return f"{kind} {message_id} is open: {headline(body, 200)}"


def _evidence(state: State, ending: Ending) -> str:
    if "root" in state.definition.reviews and not state.definition.acceptance_rules:
        return f"The code under review is commit {state.started.head or ending.commit}. {CAVEAT}"
    if not ending.checks:
        if state.mode.has_items:
            return "Each item was judged in its turn; `turning export` lists the verdicts."
        return f"There were no checks to run on commit {ending.commit}."
    where = "a fresh checkout" if state.definition.judge == "checkout" else "the worktree"
    on_base = {check.rule: check for check in state.started.base_checks.checks}
    rows = [
        f"| {_cell(check.rule)} | {_cell(check.command or '')} | {_fared(check)} "
        f"| {_fared(on_base[check.rule]) if check.rule in on_base else 'not run'} |"
        for check in ending.checks
    ]
    parts = [
        f"Commit {ending.commit} was judged in {where}. The base is {state.started.base}.",
        "\n".join(["| Rule | Command | Result | On the base |", "|---|---|---|---|", *rows]),
    ]
    parts += [CAVEAT] if state.definition.reviews else []
    if ending.facts:
        parts.append(quoted(feedback(ending.judgement)))
    return "\n\n".join(parts)


def _fared(check: Check) -> str:
    exit_code = "" if check.exit_code is None else f", exit {check.exit_code}"
    return ("fails" if check.fired else "passes") + exit_code


def _cell(text: str) -> str:
    return one_line(text, 300).replace("|", "\\|")
