"""The diff that `show` and the page give for an attempt, and the names of files in any diff."""

import re

import pytest

QUEST = """\
---
items: "*.src"
agent: worker
edits: true
---
# Task
Finish {{ item.path }}

# Gate
## finished
- run: `grep -q done {{ item.path }}`
"""
RATCHET = "## tests\n- run: `grep -q fixed app.txt`\n- no-regress: yes\n"
OCTAL = re.compile(r"\\[0-3][0-7]{2}")


def changed_lines(diff):
    return re.findall(r"^[-+](?![-+]{2} ).*", diff, re.MULTILINE)


def attempts(project, turn):
    return project.turning("show", turn, "--json").json["attempts"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_item_that_gives_up_shows_what_each_attempt_changed(project, jobs):
    project.commit({"a.src": "todo\n", "b.src": "todo\n", "shared.txt": "\n" * 9})
    project.agent(
        "worker",
        """case $TURNING_ITEM.$TURNING_ATTEMPT in
        a.src.*) [ -n "$SECOND" ] && await "$NOTES/second"
            echo done > a.src; echo by-a >> shared.txt;;
        b.src.1) echo 1 > b.src; sed -i '1i by-b' shared.txt;;
        b.src.2) echo 2 > b.src; touch "$NOTES/second"
            until git show turning/r/work:a.src | grep -q done; do sleep 0.05; done;;
        b.src.3) echo 3 > b.src;;
        esac""",
    )
    project.write({"r.md": QUEST})
    project.turning("scan", "r.md")
    waits = {"SECOND": "yes"} if jobs > 1 else {}  # so that the code moves between the attempts
    project.turning("loop", "--jobs", jobs, env=waits, expect=1, cause="b.src")
    objects = project.git("count-objects", "-v")
    shown = attempts(project, "b.src")
    assert [changed_lines(each["diff"]) for each in shown] == [
        ["-todo", "+1", "+by-b"],
        ["-1", "+2"],
        ["-2", "+3"],
    ]
    assert changed_lines(shown[2]["patch"]) == ["-todo", "+3", "+by-b"]
    assert project.git("count-objects", "-v") == objects


def test_a_member_whose_turn_is_rolled_back_shows_its_own_change_even_in_a_clone(project):
    project.write({"gate.md": RATCHET})
    project.agent("breaker", "echo broken $TURNING_ATTEMPT > app.txt")
    project.agent("writer", "echo more > more.txt")
    members = "fixer, p(t(writer, breaker), idle)"
    project.run(members, "--gate", "gate.md", expect=3, cause="ran out of tries")
    project.git("clone", "-q", "--no-local", "--single-branch", "-b", "turning/r/log", ".", "../c")
    last = attempts(project.at(project.root / "c"), 4)[-1]
    assert changed_lines(last["diff"]) == ["-broken 2", "+broken 3"]
    assert changed_lines(last["patch"]) == ["-fixed", "+broken 3"]


def test_a_name_that_is_not_ascii_reads_as_it_is(project):
    project.commit({"設計.md": "old\n"})
    project.agent("writer", "echo fixed > app.txt; echo new > 設計.md")
    project.agent("reader", "echo meddled > '設計 2.md'", access="read")
    project.run("writer, reader", expect=None)
    commands = ("diff", "diff --stat", "diff --json", "log --stat", "log -p", "show 1", "show 2")
    for command in commands:
        done = project.turning(*command.split())
        text = done.json["diff"] if "--json" in command else done.out
        assert "設計" in text and not OCTAL.search(text), command
    assert "+++ b/設計.md" in project.prompt(2)
    patch = attempts(project, 2)[0]["patch"]
    assert project.sh("git apply", stdin=patch).code == 0
    assert (project.path / "設計 2.md").read_text() == "meddled\n"


def test_a_name_that_a_terminal_would_obey_stays_escaped_and_its_patch_applies(project):
    names = (r"esc\033設", r"csi\302\233", r"turned\342\200\256", r"latin\351", 'quote"設')
    script = "; ".join(f"echo x > \"$(printf '{name}')\"" for name in names)
    project.write({"lookalike": r'++ "b/\350\250\255"'}, under=project.notes)
    project.agent("writer", f'echo fixed > app.txt; cp "$NOTES/lookalike" .; {script}')
    project.run("writer")
    patch = attempts(project, 1)[0]["diff"]
    for text in (patch, project.turning("diff").out, project.turning("log", "--stat").out):
        assert not set(text) & set("\x1b\x9b\u202e\ufffd")
    assert r'"b/esc\033設"' in patch
    assert project.sh("git apply --index", stdin=patch).code == 0
    assert project.git("diff", "--cached", "turning/r/work") == ""
