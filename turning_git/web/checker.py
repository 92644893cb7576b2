"""The checker page, which needs no other file."""

from turning_git.language import parser
from turning_git.web.pages import assemble
from turning_git.web.wording import wording

_SCRIPTS = ("mistakes.js", "parser.js", "schedule.js", "fragment.js", "view.js")


def checker_page(*, served: bool = False) -> str:
    limits = {
        "bytes": parser.MAX_BYTES,
        "depth": parser.MAX_DEPTH,
        "leaves": parser.MAX_LEAVES,
        "turnDigits": parser.MAX_TURN_DIGITS,
    }
    constants = {"LIMITS": limits, "WORDING": wording()}
    return assemble("checker", "Team checker", _SCRIPTS, served=served, constants=constants)
