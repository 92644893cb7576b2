"""From files in an outbox to messages, with real processes and a real watcher."""

import pytest


@pytest.mark.main_path
def test_a_message_is_committed_while_its_sender_still_runs(project):
    project.agent(
        "talker",
        """
        send a.md 'Renamed in' 'kind: decision'
        await "$TURNING_OUTBOX/a.md.accepted"
        echo 'Written in place' > "$TURNING_OUTBOX/b.txt"
        await "$TURNING_OUTBOX/b.txt.accepted"
        echo edited > app.txt
        hang
    """,
    )
    project.start("talker")
    project.resume_until_agent_hangs()
    assert project.bodies() == ["Renamed in", "Written in place"]
    assert project.status()["status"] == "running"
    assert project.recorded("app.txt") == "broken\n"
    outbox = project.worktree() / ".turning/run/outbox/root/01"
    assert {path.name: path.read_text() for path in outbox.iterdir()} == {
        "a.md.accepted": "m1\n",
        "b.txt.accepted": "m2\n",
    }


def test_a_file_is_not_taken_while_its_writer_holds_it(project):
    project.agent(
        "slow",
        """
        { echo 'First half'; sleep 1.5; echo 'second half'; } > "$TURNING_OUTBOX/a.md"
        await "$TURNING_OUTBOX/a.md.accepted"
    """,
    )
    project.run("slow, fixer")
    assert project.bodies() == ["First half\nsecond half"]


def test_a_file_whose_writer_is_stopped_is_rejected_not_shortened(project):
    project.agent(
        "slow",
        """
        { echo 'First half'; touch "$NOTES/begun"; sleep 60; } > "$TURNING_OUTBOX/a.md" &
        await "$NOTES/begun"
    """,
    )
    project.run("slow, fixer")
    [rejected] = project.events("message_rejected")
    assert (project.bodies(), rejected["original"]) == ([], "First half\n")


def test_an_outbox_that_is_made_again_still_delivers_mid_turn(project):
    project.agent(
        "tidy",
        """
        rm -rf "$TURNING_RUN_DIR/outbox"; sleep 0.2; mkdir -p "$TURNING_OUTBOX"
        send a.md 'Still here'
        await "$TURNING_OUTBOX/a.md.accepted"
        cp "$TURNING_OUTBOX/a.md.accepted" receipt
    """,
    )
    project.run("tidy, fixer")
    assert (project.bodies(), project.recorded("receipt")) == (["Still here"], "m1\n")


def test_the_same_bytes_count_once_a_turn_and_a_name_can_be_used_again(project):
    project.agent(
        "repeater",
        """
        for text in Same Same Other; do
            rm -f "$TURNING_OUTBOX/a.md.accepted"; send a.md $text
            await "$TURNING_OUTBOX/a.md.accepted"
        done
    """,
    )
    project.run("2, repeater, fixer")
    assert project.bodies() == ["Same", "Other", "Same", "Other"]


def test_a_rejection_keeps_the_bytes_and_reaches_the_sender_once(project):
    project.agent("clumsy", "once sent && send a.md 'Look at this' 'to: crtic'", resumes=True)
    project.run("3, clumsy, fixer:critic, fixer")
    [rejected] = project.events("message_rejected")
    assert rejected["original"] == "---\nto: crtic\n---\nLook at this\n"
    assert "did you mean 'critic'? valid names: all, team, user, clumsy, critic" in rejected["hint"]
    assert ["crtic" in project.prompt(turn) for turn in (2, 4, 7)] == [False, True, False]
    assert "crtic" in (project.worktree() / ".turning/run/outbox/root/01/a.md.rejected").read_text()


def test_what_is_not_a_message(project):
    project.agent(
        "odd",
        """
        cd "$TURNING_OUTBOX"
        echo x > .hidden.md; echo x > a.md.tmp; echo x > a.md~; echo x > .a.md.swp
        ln -s "$NOTES/prompt-1.1" link.md; mkfifo pipe.md; : > empty.md; echo x > code.py
        head -c 300000 /dev/zero | tr '\\0' x > big.md
        echo lost > ../stray.md
    """,
    )
    project.run("odd, fixer")
    reasons = {e["claim"]["file"]: e["reason"] for e in project.events("message_rejected")}
    assert reasons == {
        "link.md": "it is a link, pipe, device or folder",
        "pipe.md": "it is a link, pipe, device or folder",
        "empty.md": "the message is empty",
        "code.py": "a message file must end in .md, .txt, .yaml, .yml or .json",
        "big.md": "the message is larger than 256 KiB",
        "stray.md": "the file is not in any agent's outbox",
    }
    assert project.bodies() == []
    kept = project.worktree() / ".turning/run/outbox/root/01/big.md.kept"
    assert kept.stat().st_size == 300_000


def test_files_past_the_limit_are_refused_once_and_stay_on_disk(project):
    project.agent(
        "flood",
        """
        mkdir "$NOTES/flood"; cd "$NOTES/flood"
        for n in $(seq 5003); do echo "Same" > $n.md; done
        mv "$NOTES/flood" "$TURNING_OUTBOX/flood"
    """,
    )
    project.run("flood, fixer")
    [rejected] = project.events("message_rejected")
    assert "more than 5,000 files" in rejected["reason"]
    assert len(list(project.worktree().glob(".turning/run/outbox/root/01/flood/*.kept"))) == 3


def test_each_file_of_a_burst_is_one_message_and_later_ones_are_still_heard(project):
    project.agent(
        "busy",
        """
        mkdir "$NOTES/burst"
        for n in $(seq 200); do echo "Number $n" > "$NOTES/burst/$n.md"; done
        mv "$NOTES/burst" "$TURNING_OUTBOX/burst"
        await "$TURNING_OUTBOX/burst/200.md.accepted"
        send last.md Last; await "$TURNING_OUTBOX/last.md.accepted"
        ls -R "$TURNING_OUTBOX" | grep -c accepted; exit
    """,
    )
    project.run("busy, fixer")
    assert project.bodies() == [*(f"Number {n}" for n in range(1, 201)), "Last"]
    assert project.events("attempt_recorded")[0]["result"] == "201\n"


def test_a_fenced_block_in_a_reply_is_a_message(project):
    project.agent(
        "texter",
        """
        printf '%s\\n' Report '```turning' --- 'kind: decision' --- 'Use tabs' '```'
        printf '%s\\n' '> ```turning' '> Only quoted' '> ```'
    """,
    )
    project.run("texter, fixer")
    assert [(m["kind"], m["body"]) for m in project.events("message")] == [("decision", "Use tabs")]
