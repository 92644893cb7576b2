"""Runs whose gate, task or items the user changed on the way."""

from tests.compatibility.record.repository import start

QUEST = """\
---
items: ../words.csv
id: id
agent: editor
edits: true
---
# Task
{task} {{{{ item.word }}}}

# Gate
## wanted
- field: word
- matches: `^[a-z]`
- level: skip

## sure
- run: `! grep -q unsure "$TURNING_SUBMISSION"`
- level: review
"""
STRICTER = '\n## strict\n- run: `! grep -q loose "$TURNING_SUBMISSION"`\n'
WORDS = "id,word\nfine,a\nunsure,b\nloose,c\nstuck,d\nunwanted,5\ntypo,e\n"


def proved(user):
    """Its first round passes only thanks to an ignored file."""
    checks = ("--check", "python3 -m unittest", "--check", "ls made.* > /dev/null")
    start(
        user, "proved", "3, prover, judge:critic", *checks, "--prove", "--until-pass", "--sandbox"
    )
    user.turning("resume")
    user.turning("resume", "--check", "python3 -m unittest test_proof")
    user.turning("revise", "Look once more")


def amended(user):
    quest = user.root / "quests/quest.md"
    user.write({quest: QUEST.format(task="Write"), "words.csv": WORDS}, user.root)
    user.turning("scan", quest, "--name", "amended")
    user.turning("loop", "--sample", "2", expect=3, cause="sample")
    user.turning("loop", "--jobs", "2", expect=4, cause="stuck")
    user.turning("approve", "--item", "unsure")
    user.turning("reject", "--item", "stuck")
    changes = {quest: QUEST.format(task="Spell") + STRICTER, "words.csv": WORDS.replace(",e", ",f")}
    user.write(changes, user.root)
    user.turning("scan", quest, "--name", "amended", "--update", "--rejudge")
    user.turning("retry", "--item", "fine")


SCENES = (proved, amended)
