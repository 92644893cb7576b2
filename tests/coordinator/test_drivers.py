"""The golden test: whoever drives, and whatever befalls them, the prompts are the same bytes."""

import pytest

from tests.support.project import Project

pytestmark = pytest.mark.slow

# An agent whose answer depends only on its prompt, so that a person can play it exactly.
BRAIN = """
case $(cat) in
  *"FAIL. root cause"*) echo '{"answer": "right"}' ;;
  *) printf '%s\\n' '{"answer": "wrong"}' '```turning' 'I am unsure' '```' ;;
esac
"""
AGENT = """
cat > "$NOTES/prompt"; cp "$NOTES/prompt" "$NOTES/sent-$(ls "$NOTES" | grep -c sent- | xargs printf %02d)"
[ -e "$NOTES/outage" ] && { rm "$NOTES/outage"; exit 1; }
[ -e "$NOTES/crash" ] && { rm "$NOTES/crash"; kill -9 $PPID; exit 1; }
sh "$NOTES/brain" < "$NOTES/prompt"
[ -e "$NOTES/stop" ] && env -u TURNING_RUN turning pause >&2
exit 0
"""
GATE = "## right\n- field: answer\n- matches: right\n- when: turn\n\nThink again.\n"
QUEST = "---\nitems: items.txt\nagent: a\n---\n# Task\nSolve {{ item.text }}\n# Gate\n" + GATE
ATTEMPTS = 4


def begin(folder, kind):
    project = Project(folder).init()
    project.write({"brain": BRAIN, "agent": AGENT}, under=project.notes)
    project.configure(agents={"a": {"command": ["sh", str(project.notes / "agent")]}})
    project.write({"r.md": QUEST, "items.txt": "one\ntwo\n", "gate.md": GATE})
    if kind == "quest":
        project.turning("scan", "r.md")
    else:
        project.turning("start", 't("Solve", 2, a)', "--name", "r", "--gate", "gate.md")
    return project


def sent(project):
    paths = sorted(project.notes.glob("sent-*"))
    prompts = [path.read_text() for path in paths]
    for path in paths:
        path.unlink()
    return prompts


def by_loop(project):
    """One attempt, after a crash and an outage."""
    promised = project.turning("next").out
    project.write(dict.fromkeys(["crash", "outage", "stop"], ""), under=project.notes)
    project.turning("resume", expect=-9)
    project.turning("resume", expect=None)
    assert sent(project) == [promised] * 3
    return promised


def by_hand(project):
    prompt = project.turning("next").out
    answer = project.sh(["sh", project.notes / "brain"], stdin=prompt).out
    verdict = project.turning("submit", stdin=answer, expect=None)
    if verdict.code:
        assert project.turning("next").out.endswith(verdict.out)
    return prompt


@pytest.mark.parametrize("drivers", [(by_loop, by_hand), (by_hand, by_loop)], ids=["loop", "hand"])
@pytest.mark.parametrize("kind", ["quest", "team"])
def test_swapping_drivers_at_every_point(tmp_path, kind, drivers):
    alone = begin(tmp_path / "alone", kind)
    alone.turning("resume", expect=None)
    base = alone.git("rev-parse", "main")
    golden = sent(alone)
    assert len(golden) == ATTEMPTS

    swapped = begin(tmp_path / "somewhere else", kind)
    prompts = [drivers[number % 2](swapped) for number in range(ATTEMPTS)]
    assert [prompt.replace(swapped.git("rev-parse", "main"), base) for prompt in prompts] == golden
    assert swapped.status()["turns_done"] == 2
