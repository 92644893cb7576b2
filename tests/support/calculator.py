"""A small Python project, and a check that counts how often it runs."""

PYTEST = 'echo "$PWD" >> "$NOTES/runs"; python -m pytest -q'
FIX = "sed -i.b 's/a - b  # wrong/a + b/' calc.py; rm calc.py.b"
BREAK = "sed -i.b 's/a \\* b/a + b/' calc.py; rm calc.py.b"
FEATURE = "printf '\\ndef double(a):\\n    return 2 * a\\n' >> calc.py"
ADD, MUL, OLD = (f"test_calc.py::test_{name}" for name in ("add", "mul", "old"))


def make(project, *, add="a - b  # wrong", old_failure=False, more=""):
    tests = (
        "import calc\n\ndef test_add():\n    assert calc.add(2, 3) == 5\n"
        "\ndef test_mul():\n    print('multiplying')\n    assert calc.mul(2, 3) == 6\n"
    )
    tests += "\ndef test_old():\n    assert 1 == 2\n" * old_failure + more
    code = f"def add(a, b):\n    return {add}\n\ndef mul(a, b):\n    return a * b\n"
    return project.commit({"calc.py": code, "test_calc.py": tests, ".gitignore": ".pytest_cache\n"})


def new_test(body, name="test_new"):
    """A shell command that adds a test in a file of its own."""
    return f"printf 'import calc\\n\\ndef {name}():\\n    {body}\\n' > {name}.py"


def failing_on_runs(*numbers):
    """A test that fails on those runs of the check, counted from 1."""
    return (
        "\ndef test_flake():\n    import os\n"
        f"    assert len(open(os.environ['NOTES'] + '/runs').readlines()) not in {numbers!r}\n"
    )


def runs(project):
    return (project.notes / "runs").read_text().splitlines()


def results(project):
    return {group: names for group, names in project.status()["tests"].items() if names}


def final(project, run="r"):
    return project.recorded(".turning/run/final.md", run)
