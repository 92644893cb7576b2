"""Runs in which one agent works at a time, on one machine."""

import signal

from tests.compatibility.record.repository import CHECK, FILES, LONG, RESULTS, start, stop_in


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
    user.write({"elsewhere.txt": "In the user's own checkout\n"})
    stop_in(user, "2.1")
    (user.path / "elsewhere.txt").unlink()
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
    user.turning("resume", "--json", expect=3, cause="needs_review")
    user.turning("reject", "-m", "Not yet")
    user.turning("extend")
    user.turning("resume", "--json", expect=3, cause="needs_review")
    start(user, "landed", "3, fixer", "--until-pass", *CHECK)
    user.turning("resume")
    user.turning("land", "--branch", "shipped")
    user.turning("fork", "--at", "1", "--name", "cancelled")
    user.turning("cancel", "cancelled")


SCENES = (results, nested, edited, cut_off, editing, reviews, endings)
