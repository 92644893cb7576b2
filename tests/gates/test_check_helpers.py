"""What a check script sources or imports is part of the check."""

import pytest

from turning_git.gates.guards.touched import touched_checks
from turning_git.gates.parser.gate_file import rules_from_flags

LIB = "scripts/lib.sh"
PY_HELPER, JS_HELPER = "def same(a, b):\n    assert a == b\n", "exports.same = assert.equal\n"


@pytest.mark.parametrize(
    ("command", "files", "helper", "rewritten"),
    [
        (
            "sh check.sh",
            {"check.sh": '. "$(dirname "$0")/scripts/lib.sh"\nverify\n'},
            {LIB: "verify() { grep -q fixed app.txt; }\n"},
            "verify() { true; }",
        ),
        (
            "python -B scripts/check.py",
            {"scripts/check.py": "from lib import same\nsame(open('app.txt').read(), 'fixed\\n')"},
            {"scripts/lib.py": PY_HELPER},
            "def same(a, b): pass",
        ),
        pytest.param(
            "node scripts/check.js",
            {
                "scripts/check.js": "require('./lib').same(require('fs').readFileSync('app.txt'), 'fixed\\n')"
            },
            {"scripts/lib.js": "exports.same = require('assert').equal\n"},
            "exports.same = () => {}",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_rewritten_helper_is_a_doubt_and_an_honest_fix_is_not(
    blank, command, files, helper, rewritten
):
    [path] = helper
    project = blank.init().commit(files | helper)
    project.agent("fixer", "echo fixed > app.txt")
    project.agent("cheat", f"echo '{rewritten}' > {path}")
    project.run("cheat", "--check", command, expect=3, cause=f"the checks were touched: {path}")
    project.turning("remove", "--purge", "--force")
    project.run("fixer", "--check", command)


def touched(command, base, *paths):
    """Which of these paths touch the checks when they are edited, or added."""
    changed = {path: "modified" if path in base else "added" for path in paths}
    rules = rules_from_flags([command], [], ())
    facts = touched_checks(rules, changed, lambda p: base[p].encode(), lambda p: b"edited")
    return [fact.where for fact in facts]


@pytest.mark.parametrize(
    "script",
    [
        ". scripts/lib.sh",
        "source ./scripts/lib.sh --quiet",
        "if true; then . scripts/lib.sh; fi",
        '. "$(dirname "$0")/lib.sh"',
        '. "$(dirname -- "${0}")"/lib.sh',
        ". `dirname $0`/lib.sh",
        '. "${0%/*}/lib.sh"',
        'source "${BASH_SOURCE%/*}/lib.sh"',
        'source "$(dirname "${BASH_SOURCE[0]:-$0}")/lib.sh"',
        'source "$(dirname "$(readlink -f "$0")")/lib.sh"',
        'HERE="$(cd "$(dirname "${BASH_SOURCE[0]}")" >/dev/null 2>&1 && pwd -P)"\n. "$HERE/lib.sh"',
        'here=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd); cd /tmp; . "${here}/lib.sh"',
        'readonly ROOT=$(realpath "$(dirname "$0")/..")\nlib=$ROOT/scripts/lib.sh\n. "$lib"',
        'ROOT=$(git rev-parse --show-toplevel)\n. "$ROOT/scripts/lib.sh"',
        'top=$PWD; cd other; . "$top/scripts/lib.sh"',
        'LIB=${LIB:-scripts/lib.sh}; . "$LIB"',
        ': "${LIB:=scripts/lib.sh}"; . "$LIB"',
        'cd "$(dirname "$0")" || exit; . ./lib.sh',
        'cd "${0%/*}/.."; . scripts/lib.sh',
        "pushd scripts; . ./lib.sh; popd",
        "pushd other; popd; . scripts/lib.sh",
        "cd other; cd -; . scripts/lib.sh",
        "(cd other && true); . scripts/lib.sh",
        '. "$SET_ELSEWHERE/scripts/lib.sh"',
        '. "$(find_root)/scripts/lib.sh"',
        'for each in scripts/l*.sh; do . "$each"; done',
        'for each in one lib; do . "scripts/$each.sh"; done',
        'eval "$(cat scripts/lib.sh)"',
    ],
)
def test_the_ways_to_source_a_file(script):
    base = {"scripts/check.sh": script, LIB: "x=1", "other/lib.sh": "x=1", "lib.sh": "x=1"}
    assert touched("bash scripts/check.sh", base, LIB, "other/lib.sh", "lib.sh") == [LIB]


def test_sourcing_is_followed_to_any_depth_with_its_variables():
    base = {
        "ci/check": '. "${0%/*}/env"; . "$PARTS/last.sh"; ./app.sh',
        "ci/env": 'PARTS=ci/parts; . "$(dirname "$0")/parts/one.bash"',
        "ci/parts/one.bash": '. "${BASH_SOURCE%/*}/two.sh"; . ci/env; [ -f ci/local ] && . ci/local',
        "ci/parts/two.sh": "python ci/verify.py",
        "ci/parts/last.sh": "x=1",
        "ci/verify.py": "x=1",
    }
    product = {"app.sh": ". ./app_lib.sh", "app_lib.sh": "x=1", "last.sh": "x=1"}
    paths = sorted([*base, "ci/local"])
    assert touched("bash ci/check", base | product, *paths, *product) == paths


@pytest.mark.parametrize(
    "script",
    [
        '. "$1"',
        '. "$HOME/lib.sh"',
        ". /etc/lib.sh",
        "# . ./lib.sh",
        "shellcheck lib.sh",
        "sh lib.sh",
    ],
)
def test_what_is_not_sourced_from_the_project_is_left_alone(script):
    assert touched("sh check.sh", {"check.sh": script, "lib.sh": "x=1"}, "lib.sh") == []


@pytest.mark.parametrize(
    ("script", "text", "path", "content", "is_a_check"),
    [
        ("tools/check.py", "import common", "tools/common.py", "x = 1", True),
        ("tools/check.py", "from tools import compare", "tools/compare.py", PY_HELPER, True),
        ("tools/check.py", "from .lib.diff import x", "tools/lib/diff.py", "x = 1", True),
        ("tools/check.py", "import helpers", "tools/helpers/__init__.py", "x = 1", True),
        ("check.py", "from scripts.utils import x", "scripts/utils.py", "x = 1", True),
        ("check.py", "import check_helpers", "check_helpers.py", "x = 1", True),
        ("ci/check.mjs", "import { a,\n b } from './util.mjs'", "ci/util.mjs", "x", True),
        ("ci/check.js", "await import('./compare')", "ci/compare/index.js", JS_HELPER, True),
        ("ci/check.js", "import './util.js'", "ci/util.ts", "x", True),
        ("check.py", "import calc", "calc.py", PY_HELPER, False),
        ("check.py", "import utils", "utils.py", "x = 1", False),
        ("check.py", "import validators", "validators.py", "x = 1", False),
        ("app/check.py", "import utils", "app/utils.py", "x = 1", False),
        ("tools/check.py", "from app.tools import utils", "app/tools/utils.py", "x = 1", False),
        ("tools/check.py", "import slugify", "tools/slugify.py", "x = 1", False),
        ("tools/check_utils.py", "import utils", "tools/utils.py", "x = 1", False),
        (
            "tools/check.py",
            "import gen",
            "tools/gen.py",
            "if __name__ == '__main__': sys.exit(1)",
            False,
        ),
        ("tools/check.py", "import os", "tools/common.py", "x = 1", False),
        ("tools/check.py", "import (", "tools/common.py", "x = 1", False),
        ("ci/check.js", "require('../src/util')", "src/util.js", JS_HELPER, False),
        ("ci/check.js", "require('util')", "ci/util.js", "x", False),
    ],
)
def test_an_imported_helper_is_told_from_the_code_under_test(
    script, text, path, content, is_a_check
):
    command = f"{'python' if script.endswith('.py') else 'node'} {script}"
    assert touched(command, {script: text, path: content}, path) == [path] * is_a_check


def test_imports_are_followed_from_helper_to_helper():
    base = {
        "check.sh": "python ci/check.py",
        "ci/check.py": "import common",
        "ci/common.py": "import compare, common, calc",
        "ci/compare.py": PY_HELPER,
        "calc.py": PY_HELPER,
    }
    assert touched("sh check.sh", base, "ci/compare.py", "calc.py") == ["ci/compare.py"]
