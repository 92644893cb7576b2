"""Records a bundle of runs: python -m tests.compatibility.record NEW.bundle

It uses the `turning` installed beside that Python. List the bundle's runs in recorded.py.
"""

import re
import signal
import socket
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.project import Project

# Each is the result of one turn. A commit message treats every one differently.
RESULTS = (
    "Short",
    "\n## Größe: 日本語 ✓\r\n\r\n```sh\n\tmake\n```\n\x1b[31mred\x07\x00\x7f\x85\u2028\u202e\rend  \n\n",
    "A first line that goes on " + "and on " * 12,
    "Long\n" + "Line é of a very long result\n" * 600,
    "```python\n# In a fence\n```",
    " " * 600 + "...\n!!!",
    "-" * 4100 + "\nToo late to be the subject",
    "Far" + " " * 600 + "apart",
    "x" * 72,
    "x" * 70 + " yz",
    " " * 600 + "Indented\twith \x1b[1m escapes\n\x08\x0b\x1f\x9f\xa0\u2029\u202a\u2066\u2069",
    "y" * 16_000,
    "y" * 16_001,
)
LONG = "a-name-that-is-longer-than-a-commit-has-room-for-" + "0123456789" * 2
AGENT = r"""while read -r _; do :; done
send() { printf '%s\n' --- "$2" "$3" --- "$4" > "$TURNING_OUTBOX/$1.md"; }
note() { echo "$TURNING_TURN.$TURNING_ATTEMPT" >> "${1:-notes.txt}"; }
commit() { note; git add notes.txt; git commit -qm "$1"; }
result="Took turn $TURNING_TURN" code=0
case $1.$TURNING_TURN.$TURNING_ATTEMPT in
  teller.*) note; cat "results/$TURNING_TURN"; exit ;;
  rough.1.1) note; code=1 ;;
  rough.1.2) commit 'Before the crash'; echo "A   reason that goes on and on, $LONG é" >&2; code=2 ;;
  rough.1.3) note; result= ;;
  rough.1.4) commit 'First, naïvely'; commit "$(printf 'Second \033[1m%s' "$LONG$LONG")" ;;
  rough.2.1) note 'plan é  1.md'; note "$LONG$LONG$LONG"
    send a 'kind: update' "artifacts: [plan é  1.md, $LONG$LONG$LONG]" 'Two files' ;;
  rough.3.1) note 'plan é  1.md'; send a 'kind: update' 'artifacts: [plan é  1.md]' Again ;;
  restless.1.*) if [ -d many ]; then rm -r many; else commit 'Half of it'; fi ;;
  reader.*) note stray.txt ;;
  idle.*) ;;
  worker.2.1 | worker.6.1) note "item-$TURNING_TURN.txt"; result=$(printf '# Not yet\n\nwrong') ;;
  worker.3.1) note item-3.txt; code=1 ;;
  worker.4.*) note item-4.txt; result=wrong ;;
  worker.5.*) note item-5.txt; result=unsure ;;
  worker.*) note "item-$TURNING_TURN.txt" ;;
  debater.1.*) send a 'kind: update' 'data: {findings: [{severity: low, path: app.txt, line: 1, quote: broken, what: It says so}]}' 'It is broken' ;;
  debater.2.*) send a 'reply_to: m1' 'data: {stance: challenges}' 'Only by name' ;;
  debater.3.*) send a 'reply_to: m2' 'data: {stance: refines}' 'The name is all there is' ;;
  debater.4.*) send a 'reply_to: m3' 'data: {stance: supports}' Agreed
    send b 'kind: decision' 'data: {disagreement: m2 is thin, actions: [{what: Fix it, owner: user}]}' 'Fix it' ;;
  seeker.[13].*) send a 'kind: update' 'data: {premise: It is broken, evidence: [{path: app.txt, line: 1, quote: broken}]}' 'It says so' ;;
  seeker.2.*) send a 'kind: update' 'data: {ledger: [{id: p1, premise: It is broken, status: partial, messages: [m1]}]}' Perhaps ;;
  seeker.4.*) send a 'kind: update' 'data: {ledger: [{id: p1, premise: It is broken, status: verified, messages: [m1, m3]}]}' Yes ;;
  *) note; echo fixed > app.txt ;;
esac
# Only while recording: stay here, to be paused or killed.
if [ -e "$NOTES/hold.$TURNING_TURN.$TURNING_ATTEMPT" ]; then
  : > "$NOTES/hanging"
  while [ -e "$NOTES/hanging" ]; do sleep 0.05; done
fi
echo "$result"
exit $code
"""
PARTS = ("teller", "rough", "restless", "reader", "idle", "worker", "debater", "seeker", "fixer")
QUEST = """\
---
items: items.csv
id: id
agent: worker
escalate_to: worker
edits: true
---
# Task
Work on {{ item.id }}

# Gate
## right
- run: `! grep -q wrong "$TURNING_SUBMISSION"`
- escalate: yes

## sure
- run: `! grep -q unsure "$TURNING_SUBMISSION"`
- level: review
"""
FILES = {
    "agent.sh": f"LONG={LONG}\n{AGENT}",
    ".turning/config.yaml": "limits: {backoff_seconds: 0}\nagents:\n"
    + "".join(f"  {part}: {{command: [sh, agent.sh, {part}]}}\n" for part in PARTS),
    "gate.md": "## equipped\n- run: `a-rare-tool`\n- when: turn of last\n",
    "quest.md": QUEST,
    "items.csv": f"id\none\nzwei  ü\n{LONG}\nfour\nfive\n",
    **{f"results/{turn}": text for turn, text in enumerate(RESULTS, 1)},
}
CHECK = ("--check", "grep -q fixed app.txt")


def start(user, name, members, *flags):
    user.turning("start", f't("Fix the app", {members})', "--name", name, *flags)


def stop_in(user, attempt, *flags, by=None):
    """Resume the newest run, and stop it in that attempt: by a signal, or else by `pause`."""
    hold, hanging = user.notes / f"hold.{attempt}", user.notes / "hanging"
    hold.touch()
    loop = user.spawn("resume", *flags)
    user.wait_for(hanging.exists, 30)
    if by:
        loop.send_signal(by)
        loop.wait()
    else:
        user.turning("pause")
    hanging.unlink()
    hold.unlink()
    loop.wait()


def results(user):
    user.write({"uncommitted.txt": "Taken in by --dirty\n"})
    start(user, "results", f"t({len(RESULTS)}, teller), fixer", "--dirty", *CHECK)
    (user.path / "uncommitted.txt").unlink()
    stop_in(user, f"{len(RESULTS) + 1}.1", by=signal.SIGINT)


def nested(user):
    members = f"t:outer(rough:{LONG}, t(rough:builder, rough)), human, human:last, fixer"
    start(user, "nested", members, "--gate", "gate.md", *CHECK)
    user.turning("resume", expect=3, cause="waiting")
    user.turning("say", "See this", "--attach", "items.csv")
    user.write({"hand.txt": "1\n"}, user.worktree("nested"))
    user.turning("submit", stdin="# By hand\n\nWith more to say.\n")
    user.write({"hand.txt": "2\n"}, user.worktree("nested"))
    user.turning("submit", stdin="The rule's program is missing", expect=4, cause="not on PATH")
    user.write({"hand.txt": "3\n"}, user.worktree("nested"))
    user.write({"a-rare-tool": "#!/bin/sh\n"}, user.notes)
    (user.notes / "a-rare-tool").chmod(0o755)
    user.turning("submit", stdin="Short, by hand", env={"PATH": f"{user.notes}:{user.env['PATH']}"})


def edited(user):
    start(user, "edited", f"restless:{LONG}, reader:critic", *CHECK)
    tree = user.worktree("edited")
    user.write({f"many/{number}": "" for number in range(1004)}, tree)
    stop_in(user, "1.1", by=signal.SIGINT)
    user.turning("extend")
    stop_in(user, "1.1", by=signal.SIGINT)
    # Each of these edits is recorded by the next `resume`.
    user.write({"one é.txt": "1\n"}, tree)
    stop_in(user, "1.1")
    user.write({"a.txt": "", "b\x1b\n.txt": "", LONG * 3: ""}, tree)
    user.git("add", "a.txt", cwd=tree)
    user.git("commit", "-qm", "The user's own commit", cwd=tree)
    stop_in(user, "2.1", by=signal.SIGKILL)
    user.wait_for(lambda: user.status()["status"] == "interrupted")
    user.sh("sleep 3")  # so that this edit cannot be taken for the dead critic's
    user.write({"after.txt": "", "app.txt": "mine\n"}, tree)
    stop_in(user, "2.1")
    user.write(dict.fromkeys("cdef", ""), tree)
    stop_in(user, "3.1", by=signal.SIGINT)
    stop_in(user, "3.1", "--discard")


def cut_off(user):
    start(user, "cut-off", "2, fixer:builder, idle:critic", *CHECK)
    stop_in(user, "3.1", by=signal.SIGKILL)


def editing(user):
    user.turning("scan", "quest.md", "--name", "editing")
    stop_in(user, "3.2", by=signal.SIGINT)
    stop_in(user, "5.1")
    user.turning("approve", "--item", "five", "-m", "Sure enough")
    user.write({"items.csv": FILES["items.csv"] + "six\nseven\n"})
    user.turning("scan", "quest.md", "--name", "editing")
    user.git("checkout", "items.csv")
    stop_in(user, "6.1")


def reviews(user):
    halt = ("Is it broken?", "--rounds", "2", "--max-minutes", "0.000001")
    user.turning(
        "review",
        *halt,
        "--name=debate",
        "--agent=debater",
        "--lenses=x,y",
        expect=4,
        cause="halted",
    )
    flags = ("--name=converge", "--agent=seeker", "--lenses=x", "--mode=converge")
    user.turning("review", *halt, *flags, expect=4, cause="halted")
    stop_in(user, "2.1", "--max-minutes", "60")


def endings(user):
    start(user, "doubted", "fixer")
    user.turning("resume", expect=3, cause="needs_review")
    user.turning("reject", "-m", "Not yet")
    user.turning("extend")
    user.turning("resume", expect=3, cause="needs_review")
    start(user, "landed", "3, fixer", "--until-pass", *CHECK)
    user.turning("resume")
    user.turning("land", "--branch", "shipped")
    user.turning("fork", "--at", "1", "--name", "cancelled")
    user.turning("cancel", "cancelled")


def record(bundle):
    with TemporaryDirectory() as root:
        user = Project(root).init().commit(FILES)
        try:
            for scene in (results, nested, edited, cut_off, editing, reviews, endings):
                scene(user)
        finally:
            user.close()
        everything = user.git("log", "--all", "--patch", "--text", "--format=fuller")
        for private in (user.root.name, sys.prefix, socket.gethostname()):
            assert not re.search(rf"(?<!\w){re.escape(private)}\b", everything), private
        # A run's packs are made for speed. Packed afresh, the bundle is half the size.
        copy = user.at(user.root / "copy.git")
        user.git("clone", "-q", "--mirror", "--no-local", ".", copy.path)
        copy.git("repack", "-adfq", "--window=250")
        copy.git("bundle", "create", bundle, "--branches", "--tags")


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    assert not target.exists(), "a bundle is never recorded again"
    record(target)
