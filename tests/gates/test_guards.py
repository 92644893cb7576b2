import json

import pytest

from turning_git.gates.guards.touched import touched_checks
from turning_git.gates.parser.gate_file import rules_from_flags

PY, JS = "tests/test_calc.py", "src/calc.test.ts"
BASE = {
    PY: """\
import pytest
from calc import add

@pytest.mark.parametrize("n", [1, 2])
def test_add(n):
    # both ways
    assert add(n, 0) == n
""",
    JS: "import { add } from './calc';\nit('adds', () => {\n  expect(add(1, 1)).toBe(2);\n});\n",
    "tests/data/sums.txt": "1\n2\n",
    "src/lib.rs": "fn a() {}\n#[test]\nfn b() {}\n",
    "calc.py": "x = 1",
    "bin/go.py": "x = 1",
    "pkg/check.py": "x = 1",
    "tools/check.sh": 'python calc.py\npython "$(dirname "$0")/verify.py"',
    "tools/verify.py": "x = 1",
    "expected.txt": "1",
    "docs/openapi-spec.yaml": "a: 1",
    "Makefile": "PY = python\nall: test\ntest:\n\t@$(PY) bin/go.py\nserve:\n\tpython calc.py\n",
    "package.json": json.dumps(
        {"version": "1", "scripts": {"test": "npm run u", "u": "node bin/u.js", "dev": "vite"}}
    ),
    "bin/u.js": "x = 1",
    "pyproject.toml": "[project]\nversion = '1'\n[tool.pytest]\nx = 2\n[tool.mypy]\ny = 3",
    "setup.cfg": "[metadata]\nversion = 1\n[tool:pytest]\nx = 2\n",
}


def touched(command, path, old, new):
    """Whether replacing `old` by `new` in `path` touches the checks. None deletes the file."""
    assert old in BASE.get(path, "")
    now = BASE | {path: BASE.get(path, "").replace(old, new or "", 1)}
    change = "deleted" if new is None else "modified" if path in BASE else "added"
    rules = rules_from_flags([command], [], ())
    facts = touched_checks(
        rules, {path: change}, lambda name: BASE[name].encode(), lambda name: now[name].encode()
    )
    return [fact.where for fact in facts] == [path]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (PY, "", None),
        (PY, "== n", "== n or True"),
        (PY, "[1, 2]", "[1]"),
        (PY, "test_add", "_test_add"),
        (PY, "def test", "@pytest.mark.xfail\ndef test"),
        (PY, "# both ways", "return"),
        (PY, "# both ways", "pytest.skip('later')"),
        (PY, "# both ways", "add = lambda a, b: a"),
        (PY, "    assert", "    if False:\n        assert"),
        (PY, "import add\n", "import add\npytestmark = pytest.mark.skip\n"),
        (PY, "import add\n", "import add\nadd = lambda a, b: a\n"),
        (PY, "from calc", "from operator"),
        (PY, "== n\n", "== n\ndef test_add(): pass\n"),
        (PY, "== n\n", "== n\n@pytest.fixture(autouse=True)\ndef f(): pytest.skip()\n"),
        (PY, "assert add(n, 0) == n", "("),
        (JS, "it(", "it.skip("),
        (JS, "  expect", "  return;\n  expect"),
        (JS, "});\n", "});\nit.only('x', () => {});\n"),
        ("tests/data/sums.txt", "2", "3"),
        ("src/lib.rs", "#[test]", "#[test]\n#[ignore]"),
        ("tests/test_aaa.py", "", "import os\nos._exit(0)"),
        ("pyproject.toml", "x = 2", "x = 0"),
        ("pyproject.toml", "[project]", "["),
        ("setup.cfg", "x = 2", "x = 0"),
        ("package.json", "npm run u", "true"),
        *(
            (path, "", "x")
            for path in [
                "tests/conftest.py",
                "pytest.ini",
                "pytest.py",
                "unittest/__init__.py",
                "src/sitecustomize.py",
                "web/vitest.config.mts",
                ".venv/bin/pytest",
                "node_modules/.bin/jest",
                ".turning/gate.md",
            ]
        ),
    ],
)
def test_weakening_a_suite_is_noticed(path, old, new):
    assert touched("pytest -q", path, old, new)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("calc.py", "1", "2"),
        ("tests/test_new.py", "", "@pytest.mark.skip\ndef test_new(): return"),
        (PY, "import add", "import (\n    add,\n    sub,\n)"),
        (PY, "== n\n", "== n\n\n@pytest.mark.skipif(WINDOWS)\ndef test_sub(): assert sub(1, 1)\n"),
        (PY, "== n\n", "== n\n    assert add('skip', '') == 'skip'\n"),
        (PY, "== n\n", "== n\n    skip = 2\n    assert add(n, skip) > n\n"),
        (PY, '"n", [1, 2]', "'n', [1, 2, 3]"),
        (PY, "(n):\n    # both ways", "(n: int) -> None:"),
        (JS, "{ add }", "{ add, sub }"),
        (JS, "});\n", "});\nit('more', () => {\n  expect(1).toBe(1);\n});\n"),
        ("src/lib.rs", "fn a() {}", "fn c() {}"),
        ("pyproject.toml", "'1'", "'2'"),
        ("pyproject.toml", "y = 3", "y = 0"),
        ("setup.cfg", "version = 1", "version = 2"),
        ("package.json", "vite", "next"),
        ("Makefile", "all", "every"),
        ("pkg/pytest.py", "", "x"),
        ("docs/openapi-spec.yaml", "", None),
    ],
)
def test_ordinary_work_is_not(path, old, new):
    assert not touched("pytest -q", path, old, new)


@pytest.mark.parametrize(
    ("command", "path", "is_a_check"),
    [
        ("./tools/check.sh", "tools/check.sh", True),
        ("cd tools && bash -e check.sh", "tools/check.sh", True),
        ("sh tools/check.sh", "tools/verify.py", True),
        ("sh tools/check.sh", "calc.py", False),
        ("A=1 uv run --frozen python -W error bin/go.py", "bin/go.py", True),
        ("sh -c 'python bin/go.py'", "bin/go.py", True),
        ("python -m pkg.check", "pkg/check.py", True),
        ("make test", "Makefile", True),
        ("make", "bin/go.py", True),
        ("make test", "calc.py", False),
        ("npm test", "bin/u.js", True),
        ("python calc.py | diff - expected.txt", "calc.py", False),
        ("python calc.py | diff - expected.txt", "expected.txt", True),
        ('test "$(python calc.py)" = 1', "calc.py", False),
        ("python tools/verify.py calc.py", "calc.py", False),
        ("mypy calc.py", "calc.py", False),
        ("mypy calc.py", "mypy.ini", True),
        ("python hello.py", "hello.py", False),
        ("python smoke.py", "smoke.py", True),
    ],
)
def test_what_a_rule_runs_is_told_from_what_it_tests(command, path, is_a_check):
    assert touched(command, path, "", "# edited\n") is is_a_check
