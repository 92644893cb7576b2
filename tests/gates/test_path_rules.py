import pytest

CHANGED = ["README.md", "app/[id]/page.tsx", "docs/README.md", "tests/a.py", "tests/deep/b.ts"]


@pytest.mark.parametrize(
    ("pattern", "paths"),
    [
        ("tests/**", CHANGED[3:]),
        ("tests", CHANGED[3:]),
        ("./tests/", CHANGED[3:]),
        ("tests/*", CHANGED[3:]),
        ("*.{py,ts}", CHANGED[3:]),
        ("tests/**, !*.ts", ["tests/a.py"]),
        ("README.md", ["README.md", "docs/README.md"]),
        ("app/[id]/**", ["app/[id]/page.tsx"]),
        ("src/**", []),
    ],
)
def test_unchanged_names_the_protected_paths_that_differ(project, pattern, paths):
    assert project.places(f"unchanged: {pattern}", changed=CHANGED) == paths


def test_only_names_the_others(project):
    assert project.places("only: README.md, tests/, app", changed=CHANGED) == ["docs/README.md"]


def test_an_exception_holds_for_a_name_with_brackets(project):
    assert project.places("unchanged: app/**, !app/[id]/**", changed=CHANGED) == []


def test_exists_wants_each_pattern_met(project):
    project.write({"docs/NEWS.md": "", "node_modules/x/a.js": ""})
    assert project.places("exists: docs, *.md, NEWS.md, *.js") == ["NEWS.md", "*.js"]


def test_many_facts_end_in_a_count(project):
    facts = project.facts("only: src", changed=[f"{n:03}" for n in range(100)])
    assert facts[19:] == [
        ("019", "changes only in src", "changed"),
        ("elsewhere", "no other faults", "80 more not shown"),
    ]
