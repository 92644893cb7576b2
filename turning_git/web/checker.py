"""The checker page, put together from templates/web as one file that needs no other."""

import json
from base64 import b64encode
from hashlib import sha256
from string import Template

from turning_git.language import parser
from turning_git.system.templates import template
from turning_git.web.wording import wording

_STYLES = ("style.css", "checker.css")
_SCRIPTS = ("mistakes.js", "parser.js", "schedule.js", "fragment.js", "view.js", "checker.js")


def checker_page() -> str:
    style = _sources(*_STYLES)
    script = f'"use strict";\n{_constants()}\n{_sources(*_SCRIPTS)}'
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; "
        # The only image is the empty icon, which stops a browser asking a server for one.
        "img-src data:; base-uri 'none'; form-action 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    )
    return Template(_sources("checker.html")).substitute(policy=policy, style=style, script=script)


def _constants() -> str:
    limits = {
        "bytes": parser.MAX_BYTES,
        "depth": parser.MAX_DEPTH,
        "leaves": parser.MAX_LEAVES,
        "turnDigits": parser.MAX_TURN_DIGITS,
    }
    return f"const LIMITS = {_literal(limits)};\nconst WORDING = {_literal(wording())};\n"


def _literal(value: object) -> str:
    # A '<' could end the script element.
    return json.dumps(value, indent=2).replace("<", "\\u003c")


def _sources(*names: str) -> str:
    text = "\n".join(template(f"web/{name}", None) for name in names)
    # A browser hashes what it has parsed, and by then CRLF has become LF.
    return text.replace("\r\n", "\n")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
