"""Comparing two versions of a Python test file by syntax, so that reformatting is no change."""

import ast
import re
import warnings
from collections import Counter, defaultdict

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_SKIPS = re.compile(
    r"\b(?:skip(?:if|If|Unless|Test)|SkipTest|xfail|importorskip|expectedFailure)\b"
    r"|(?:\bmark\.|\bpytest\.|\bunittest\.|^)skip(?:\(|$)|\bmark\.skip\b"
    r"|\b(?:__test__|pytestmark)\b|^(?:raise SystemExit|(?:sys\.|os\._)?exit\()"
)
_RUNS_UNASKED = re.compile(r"(?i)(?:.*\.)?(?:set_?up\w*|load_tests|pytest_\w+|run|assert\w+)$")
_LEAVES_EARLY = re.compile(r"(?:return|continue|break)\b")
_STRING = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""")


class _Module:
    def __init__(self, source: str) -> None:
        self.imports: dict[str, str] = {}
        self.definitions: Counter[str] = Counter()
        self.lines: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """By function or class. The module's own are under the empty name."""
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        self.names_used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        for node in ast.walk(tree):
            if isinstance(node, ast.arg):
                node.annotation = None
        self._read(tree.body, "")

    def _read(self, body: list[ast.stmt], scope: str) -> None:
        for node in body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    source = f"{getattr(node, 'module', '')}:{alias.name}"
                    self.imports[alias.asname or alias.name] = source
            elif isinstance(node, _Function | ast.ClassDef):
                self._read_definition(node, f"{scope}.{node.name}".lstrip("."))
            else:
                if isinstance(node, ast.Assign | ast.Delete):
                    self.definitions.update(
                        f"{scope}.{ast.unparse(target)}".lstrip(".") for target in node.targets
                    )
                self.lines[scope].update(_table_lines(node))

    def _read_definition(self, node: _Function | ast.ClassDef, name: str) -> None:
        self.definitions[name] += 1
        lines = self.lines[name]
        for decorator in node.decorator_list:
            lines.update(_table_lines(decorator))
        if isinstance(node, ast.ClassDef):
            lines.update(map(ast.unparse, node.bases))
            self._read(node.body, name)
        else:
            lines.update(line for statement in node.body for line in _lines(statement))


def python_weakening(old_source: str, new_source: str) -> str | None:
    """Raises SyntaxError if either version does not parse."""
    old, new = _Module(old_source), _Module(new_source)
    for name, lines in old.lines.items():
        if name and name not in new.lines:
            return f"lost {name}"
        if lost := lines - new.lines[name]:
            return f"lost `{next(iter(lost)).strip()}`"
    for name, source in old.imports.items():
        if new.imports.get(name) != source and name in new.names_used:
            return f"no longer imports {name} from the same place"
    for name in new.definitions - old.definitions:
        if name in old.definitions or name.partition(".")[0] in old.imports:
            return f"redefines {name}"
    return _new_way_out(old, new)


def _new_way_out(old: _Module, new: _Module) -> str | None:
    """A new test may skip itself. Nothing may skip an old one."""
    for name, lines in new.lines.items():
        is_old = not name or name in old.definitions
        owner = name.rpartition(".")[0]
        acts_on_old = (not owner or owner in old.definitions) and (
            _RUNS_UNASKED.match(name) or any("autouse=True" in line for line in lines)
        )
        for line in lines - old.lines[name] if is_old or acts_on_old else ():
            code = _STRING.sub("''", line.strip())
            is_test = is_old and name.rpartition(".")[2].startswith("test")
            rebinds_import = is_test and code.partition(" = ")[0] in old.imports
            if _SKIPS.search(code) or rebinds_import or (is_test and _LEAVES_EARLY.match(code)):
                return f"gained `{line.strip()}`"
    return None


def _lines(node: ast.AST) -> list[str]:
    """Indentation is kept, so that a line moved under `try` or `if` counts as lost."""
    is_inert = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return [] if is_inert or isinstance(node, ast.Pass) else ast.unparse(node).splitlines()


def _table_lines(node: ast.AST) -> list[str]:
    """Each row of a table of cases is a line of its own, so that rows can be added."""
    rows: list[str] = []
    for part in ast.walk(node):
        if isinstance(part, ast.List):
            rows += map(ast.unparse, part.elts)
            part.elts = []
    return _lines(node) + rows
