"""node:test, jest and vitest, whose listeners NODE_OPTIONS loads into the project's Node."""

import json
import re
import shlex
from pathlib import Path

from turning_git.gates.runners.protocol import Launch

CALLS = {
    "node:test": r"\b(?:node|tsx) (?:.* )?--test(?: |$)",
    "jest": r"\bjest(?:\.js)?(?: |$)|\b(?:react-scripts|craco) test\b",
    "vitest": r"\bvitest(?:\.mjs)?(?: |$)",
}

_PRELOAD = Path(__file__).with_name("node_listeners") / "preload.cjs"
_OPTION = f"--require {json.dumps(str(_PRELOAD), ensure_ascii=False)}"
# Node's permission model would refuse to read the listeners.
_RESTRICTS_READING = re.compile(r"--(?:experimental-)?(?:permission|policy)\b")
_RESTORE = """\
case $NODE_OPTIONS in
  *{0}*) ;;
  *) export NODE_OPTIONS="${{NODE_OPTIONS:+$NODE_OPTIONS }}"{0} ;;
esac"""


def listen(launch: Launch) -> None:
    inherited = launch.env.get("NODE_OPTIONS", "")
    if _RESTRICTS_READING.search(f"{launch.text} {inherited}"):
        return
    if _OPTION not in inherited:
        launch.env["NODE_OPTIONS"] = f"{inherited} {_OPTION}".strip()
    if "NODE_OPTIONS" in launch.text:
        launch.shim("node", _RESTORE.format(shlex.quote(_OPTION)))
