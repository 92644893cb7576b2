"""The files of the repository in which runs are recorded, and what its user can do."""

import re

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
  clasher.*) echo "$TURNING_ADDRESS" > shared.txt; echo fixed > app.txt ;;
  writer.*) note "part-${TURNING_ADDRESS##*/}.txt" ;;
  prover.1.*) send a 'to: nobody' '' Lost; echo fixed > app.txt; cp proof.py test_proof.py; note made.ignored ;;
  prover.*) note made.txt ;;
  judge.*) result=$(printf 'It is right\nVerdict: approve') ;;
  editor.*) note "item-$TURNING_ITEM.txt"; result=$TURNING_ITEM; [ $result != stuck ] || code=1 ;;
  tasker.*) note "$TURNING_RUN.txt" ;;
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
PARTS = (*dict.fromkeys(re.findall(r"^  (\w+)\.", AGENT, re.MULTILINE)), "fixer")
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
PROOF = """\
import pathlib, unittest

__unittest = True  # keeps this file's path out of tracebacks

class App(unittest.TestCase):
    def test_is_fixed(self):
        self.assertEqual(pathlib.Path("app.txt").read_text(), "fixed\\n")
"""
FILES = {
    "agent.sh": f"LONG={LONG}\n{AGENT}",
    ".turning/config.yaml": "limits: {backoff_seconds: 0}\nagents:\n"
    + "".join(f"  {part}: {{command: [sh, agent.sh, {part}]}}\n" for part in PARTS),
    "gate.md": "## equipped\n- run: `a-rare-tool`\n- when: turn of last\n",
    "quest.md": QUEST,
    "shared.txt": "old\n",
    "proof.py": PROOF,
    ".gitignore": "__pycache__/\n*.ignored\n",
    "items.csv": f"id\none\nzwei  ü\n{LONG}\nfour\nfive\n",
    **{f"results/{turn}": text for turn, text in enumerate(RESULTS, 1)},
}
CHECK = ("--check", "grep -q fixed app.txt")


def start(user, name, members, *flags):
    user.turning("start", f't("Fix the app", {members})', "--name", name, *flags)


def stop_in(user, attempt, *flags, by=None, command="resume"):
    """Resume the newest run, and stop it in that attempt: by a signal, or else by `pause`."""
    hold, hanging = user.notes / f"hold.{attempt}", user.notes / "hanging"
    hold.touch()
    loop = user.spawn(command, *flags)
    user.wait_for(hanging.exists, 30)
    if by:
        loop.send_signal(by)
        loop.wait()
    else:
        user.turning("pause")
    hanging.unlink()
    hold.unlink()
    loop.wait()
