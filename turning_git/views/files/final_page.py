"""final.md: the outcome, the evidence, the loose ends and who owns them."""

from collections.abc import Sequence

from turning_git.record.events import USER, Ending, GateAmended, LooseEnd, MessageRejected
from turning_git.record.format import layout
from turning_git.record.rules import Check, Rule, tells_change_from_base
from turning_git.record.state import State
from turning_git.views.feedback import tests_by_label, users_checks
from turning_git.views.files.review_pages import CAVEAT, review_sections
from turning_git.views.joins import ranking_table
from turning_git.views.labels import STATUS_WORDS, built_in_failure
from turning_git.views.notices.checkout_changes import checkout_lines
from turning_git.views.sandbox import sandbox_setting
from turning_git.views.status.doubts import current_doubts
from turning_git.views.status.outcome import outcome
from turning_git.views.status.verdicts import verdict_text
from turning_git.views.subjects import STUCK, called, title
from turning_git.views.text import code_span, excerpt, headline, one_line, quoted

_MOST_LOOSE_ENDS = 200
_NOT_SEEN_SINCE = " (the code has changed since, and it has not approved the result)"
_MOST_TESTS = 100
_MOST_JOINS = 20
_UNPROVEN = (
    "no check was seen to fail without this change, so nothing shows that it works; "
    "--prove requires a test that does"
)


def final_page(state: State) -> str:
    ends = loose_ends(state)[:_MOST_LOOSE_ENDS]
    sections = {
        "Outcome": f"{_outcome(state)}\n\n{quoted(excerpt(state.definition.goal, 2000))}",
        **review_sections(state),
        "Evidence": _evidence(state, state.ending) if state.ending else "Nothing was judged.",
        **_further_sections(state),
        "Loose ends": "\n".join(f"{n}. {one_line(end.what, 400)}" for n, end in enumerate(ends, 1)),
        "Owners": _owners(state, ends),
    }
    body = "\n\n".join(f"## {heading}\n\n{text or 'None.'}" for heading, text in sections.items())
    return f"# {state.run}: {STATUS_WORDS[state.status]}\n\n{body}\n"


def _owners(state: State, ends: Sequence[LooseEnd]) -> str:
    numbers: dict[str, list[str]] = {}
    for number, end in enumerate(ends, 1):
        numbers.setdefault(end.owner, []).append(str(number))
    return "\n".join(
        f"- {_who(state, owner)} is to settle loose end{'s' * (len(each) > 1)} {', '.join(each)}."
        for owner, each in numbers.items()
    )


def _who(state: State, owner: str) -> str:
    return "The user" if owner == USER else code_span(called(state, owner))


def _further_sections(state: State) -> dict[str, str]:
    checks = state.ending.checks if state.ending else ()
    sections = {
        "Tests": (_test_list(label, names) for label, names in tests_by_label(checks).items()),
        "Candidates": (ranking_table(state, j) for j in state.joins[-_MOST_JOINS:] if j.ranking),
        "Changes that were asked for": (
            f"{title(state, report.address)}, in turn {report.turn}"
            + ("" if report in state.standing_objections else _NOT_SEEN_SINCE)
            + f":\n\n{quoted(excerpt(report.result, 4000))}"
            for report in state.objections.values()
        ),
        "Amendments": (
            "\n".join([f"The user amended the gate at {event.at}.\n", *amendment_lines(old, event)])
            for old, event in state.amendments
        ),
    }
    return {heading: text for heading, parts in sections.items() if (text := "\n\n".join(parts))}


def _test_list(label: str, names: list[str]) -> str:
    rows = [f"- {code_span(name)}" for name in names[:_MOST_TESTS]]
    rows += [f"- and {len(names) - _MOST_TESTS:,} more"] if len(names) > _MOST_TESTS else []
    return "\n".join([f"{label} ({len(names):,}):\n", *rows])


def amendment_lines(old: Sequence[Rule], event: GateAmended) -> list[str]:
    def line(how: str, rule: Rule) -> str:
        settings = [f"{key}: {', '.join(values)}" for key, values in rule.args.items()]
        settings += ["tolerate: base"] * rule.tolerate_base + ["prove: yes"] * rule.prove
        return f"- {how} {one_line(rule.name)}: {code_span('; '.join(settings))}"

    removed = [line("Removed", rule) for rule in old if rule not in event.rules]
    added = [line("Added", rule) for rule in event.rules if rule not in old]
    sandbox = [f"- Set {code_span(sandbox_setting(event.sandbox))}"] if event.sandbox else []
    return [*removed, *added, *sandbox]


def _outcome(state: State) -> str:
    stuck = f" It stopped early, since {STUCK}." if state.stuck else ""
    is_reopened = not (state.ending or state.cancellation)
    return (
        "The run was reopened, and has no verdict yet."
        if is_reopened
        else outcome(state, state.status) + stuck
    )


def loose_ends(state: State) -> list[LooseEnd]:
    ends = [LooseEnd(line) for line in checkout_lines(state.checkout_changes)]
    if state.ending:
        ends += [*failed_rules(state.ending), *current_doubts(state)]
        ends += [LooseEnd(_UNPROVEN)] if _is_unproven(state, state.ending) else []
    else:
        ends += map(LooseEnd, state.not_joined.values())
    ends += [end for end in map(unheard, state.unheard if state.ending else ()) if end not in ends]
    for request in state.open_requests.values():
        end = open_request(request.message.kind, request.message.id, request.message.body)
        if LooseEnd(end, request.owner) not in ends[:_MOST_LOOSE_ENDS]:
            ends.append(LooseEnd(end, request.owner))
    return ends


def failed_rules(ending: Ending) -> list[LooseEnd]:
    return [
        LooseEnd(built_in_failure(check.rule) or f"the rule {code_span(check.rule)} does not pass")
        for check in ending.checks
        if check.fired and ending.verdict == "FAIL"
    ]


def _is_unproven(state: State, ending: Ending) -> bool:
    was_compared = any(check.tests for check in ending.checks) and ending.verdict != "FAIL"
    is_a_change = ending.tree != state.base.tree and state.mode.checks_every_change
    return was_compared and is_a_change and not tells_change_from_base(ending.checks)


def unheard(rejected: MessageRejected) -> LooseEnd:
    where = f"; it is in {layout.rejected(rejected.seq)}" if rejected.original else ""
    return LooseEnd(f"a message from {rejected.sender} was rejected and never sent again{where}")


def open_request(kind: str, message_id: str, body: str) -> str:
    return f"{kind} {message_id} is open: {headline(body, 200)}"


def _evidence(state: State, ending: Ending) -> str:
    if "root" in state.definition.reviews and not state.definition.acceptance_rules:
        return f"The code under review is commit {state.base.head or ending.commit}. {CAVEAT}"
    checks = users_checks(ending.checks)
    verdict = [quoted(verdict_text(ending.judgement))] if ending.facts else []
    if not checks:
        by_item = "Each item was judged in its turn; `turning export` lists the verdicts."
        nothing = f"No checks were run on commit {ending.commit}."
        return "\n\n".join([by_item if state.mode.has_items else nothing, *verdict])
    where = "a fresh checkout" if state.definition.judge == "checkout" else "the worktree"
    on_base = {check.rule: check for check in state.base_checks.checks}
    rows = [
        f"| {_cell(check.rule)} | {_cell(check.command or '')} | {_fared(check)} "
        f"| {_fared(on_base[check.rule]) if check.rule in on_base else 'not run'} |"
        for check in checks
    ]
    parts = [
        f"Commit {ending.commit} was judged in {where}. The base is {state.base.commit}.",
        "\n".join(["| Rule | Command | Result | On the base |", "|---|---|---|---|", *rows]),
    ]
    parts += [
        f"The rule {one_line(c.rule)} names no tests, so the whole command counts as one test."
        for c in ending.checks
        if c.command and c.tests and c.tests.detail == "command"
    ]
    parts += [CAVEAT] if state.definition.reviews else []
    return "\n\n".join([*parts, *verdict])


def _fared(check: Check) -> str:
    exit_code = "" if check.exit_code is None else f", exit {check.exit_code}"
    passes = "has no new failures" if check.tests and check.tests.still_failing else "passes"
    return ("fails" if check.fired else passes) + exit_code


def _cell(text: str) -> str:
    return one_line(text, 300).replace("|", "\\|")
