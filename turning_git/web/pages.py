"""A page put together from templates/web as one file, under a policy that runs only its script."""

import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from string import Template

from turning_git.language import parser
from turning_git.system.templates import presets, template
from turning_git.views.labels import STANDING_WORDS, STATUS_WORDS, VERDICT_WORDS
from turning_git.web.wording import preset_wording, wording

_WORDS = {"WORDS": dict([*VERDICT_WORDS.items(), *STANDING_WORDS.items(), *STATUS_WORDS.items()])}
_FOLLOWING = ("following.js", "labels.js")
_RUN_SCRIPTS = (
    *("address", "diff"),
    *(f"summary/{name}" for name in ("outcome", "review", "evidence", "change", "groups", "plot")),
    *(f"events/{name}" for name in ("items", "lanes", "timeline", "details")),
    *("events/artifacts", "events/line_diff"),
)
_RUN_STYLES = ("diff", "summary/summary", "events/events")


def assemble(
    name: str,
    title: str,
    scripts: Sequence[str],
    styles: Sequence[str] = (),
    *,
    served: bool,
    constants: Mapping[str, object] | None = None,
) -> str:
    """NAME.html, NAME.css, the styles, the scripts and NAME.js. Only a served page may fetch."""
    style = _sources("style.css", f"{name}.css", *styles)
    values = "".join(f"const {key} = {_literal(v)};\n" for key, v in (constants or {}).items())
    script = f'"use strict";\n{values}{_sources("elements.js", *scripts, f"{name}.js")}'
    connect = "connect-src 'self'; " if served else ""
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; {connect}"
        # The only image is the empty icon, which stops a browser asking a server for one.
        "img-src data:; base-uri 'none'; form-action 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    )
    brand = _sources("navigation.html") if served else '<p class="brand">turning</p>'
    body = Template(_sources(f"{name}.html")).substitute(brand=brand)
    frame = Template(_sources("frame.html"))
    return frame.substitute(policy=policy, title=title, style=style, body=body, script=script)


def checker_page(*, served: bool = False) -> str:
    scripts = ("mistakes.js", "parser.js", "intent.js", "schedule.js", "fragment.js", "view.js")
    limits = {
        "bytes": parser.MAX_BYTES,
        "depth": parser.MAX_DEPTH,
        "leaves": parser.MAX_LEAVES,
        "turnDigits": parser.MAX_TURN_DIGITS,
    }
    known = presets(None)
    constants = {"LIMITS": limits, "PRESETS": known, "WORDING": wording() | preset_wording(known)}
    return assemble("checker", "Team checker", scripts, served=served, constants=constants)


def runs_page() -> str:
    return assemble("runs/runs", "Runs", _FOLLOWING, served=True, constants=_WORDS)


def backlog_page() -> str:
    return assemble("backlog/backlog", "Backlog", _FOLLOWING, served=True, constants=_WORDS)


def trouble_page(message: str) -> str:
    constants = {"MESSAGE": message}
    return assemble("trouble/trouble", "Nothing to show", (), served=True, constants=constants)


def run_page(
    saved: object | None = None, *, scripts: Sequence[str] = (), styles: Sequence[str] = ()
) -> str:
    """Shows `saved`, or without it follows the run that its address names.

    `scripts` and `styles` are further files of templates/web, which build on the page's own.
    """
    scripts = [*_FOLLOWING, *(f"run/{name}.js" for name in _RUN_SCRIPTS), *scripts]
    styles = [*(f"run/{name}.css" for name in _RUN_STYLES), *styles]
    constants = {"SAVED": saved, **_WORDS}
    return assemble("run/run", "Run", scripts, styles, served=saved is None, constants=constants)


def _literal(value: object) -> str:
    # A '<' could end the script element.
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _sources(*names: str) -> str:
    text = "\n".join(template(f"web/{name}", None) for name in names)
    # A browser hashes what it has parsed, and by then CRLF has become LF.
    return text.replace("\r\n", "\n")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
