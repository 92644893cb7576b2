"""When a run that may stop early is worth judging before its last round."""

from turning_git.record.state import State


def is_between_rounds(state: State) -> bool:
    team, before = state.repeating
    is_at_an_end = (state.planned_done - before) % team.turns_per_round == 0 and not state.progress
    is_new = state.planned_done > before and state.turns_done > state.judged_after
    is_merging = state.has_conflict or state.group is not None
    return state.definition.until_pass and is_at_an_end and is_new and not is_merging


def may_complete(state: State) -> bool:
    is_promising = state.acceptance.verdict == "PASS" or state.accepted_code != state.code
    return is_promising and bool(state.definition.acceptance_rules)


def is_stuck(state: State) -> bool:
    """After two idle rounds. One is enough if the checks pass, and the team knows of the doubts."""
    team, before = state.repeating
    is_known = state.round_doubts or state.revisions
    rounds = 1 if is_known and state.acceptance.verdict != "FAIL" else 2
    return state.turns_done - max(before, state.last_news_turn) >= rounds * team.turns_per_round


def is_approved_without_a_check(state: State) -> bool:
    """It can never complete, and its critic wants nothing more."""
    return state.approved == state.code and not state.definition.acceptance_rules
