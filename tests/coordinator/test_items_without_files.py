"""Items whose agent has no tools, and whose rules read only the answer."""

import asyncio
import json
import re
import shutil
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import find_run
from turning_git.coordinator.writer.lock import open_journal, take_lock
from turning_git.record.events import AttemptStarted

QUEST = """\
---
items: items.csv
id: id
agent: worker
---
# Task
Repeat {{ item.word }}

# Gate
## repeats
- field: word
- quoted-from: word
"""


def scan(project, count, rules=""):
    items = "id,word\n" + "".join(f"{n},w{n}\n" for n in range(1, count + 1))
    project.write({"r.md": QUEST + rules, "items.csv": items})
    project.turning("scan", "r.md")


@contextmanager
def model(project, when_asked):
    """It calls `when_asked` with an item's number, and then answers rightly."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            prompt = self.rfile.read(int(self.headers["Content-Length"])).decode()
            number = int(re.search(r"Repeat w(\d+)", prompt)[1])
            when_asked(number)
            message = {"content": json.dumps({"word": f"w{number}"})}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        project.configure(agents={"worker": {"use": "openai/m", "base_url": url}})
        yield
        server.shutdown()


@pytest.mark.parametrize("jobs", [1, 4])
def test_starts_are_logged_first_and_an_edit_meanwhile_is_the_persons(project, jobs):
    was_logged = []

    def when_asked(number):
        was_logged.append(number in [event["turn"] for event in project.events("attempt_started")])
        if number == 2:
            project.write({"mine.txt": "mine"}, project.worktree())

    with model(project, when_asked):
        scan(project, 6)
        assert "warning" not in project.turning("loop", "--jobs", jobs).err
    assert was_logged == [True] * 6
    assert project.kinds()[-4:-2] == ["attempt_recorded", "user_edit"]
    assert "mine.txt" in project.code()
    project.assert_sound()


def test_a_rule_about_files_does_not_pass_on_one_that_was_never_recorded(project):
    with model(project, lambda _: project.write({"mine.txt": "mine"}, project.worktree())):
        scan(project, 1, "## there\n- exists: mine.txt\n- when: turn\n")
        project.turning("loop", expect=1, cause="gave up")
    assert project.verdicts()[-1] == (1, "FAIL", "DONE")


def test_a_worktree_that_is_deleted_meanwhile_takes_no_code_with_it(project):
    with model(project, lambda number: number == 1 and shutil.rmtree(project.worktree())):
        scan(project, 2)
        code = project.code()
        project.turning("loop", expect=4, cause="the worktree has disappeared")
    assert project.code() == code


def test_events_that_are_ready_together_share_a_flush_even_if_cancelled(project, monkeypatch):
    project.agent("worker")
    scan(project, 4)
    monkeypatch.setenv("HOME", project.env["HOME"])
    flushes = []

    async def start_all(journal):
        async def start(*turns):
            for turn in turns:
                event = AttemptStarted(turn=turn, attempt=1, address="root/01", item=str(turn))
                await journal.record_together(event)
                assert turn in flushes[-1]

        first, *others = [asyncio.create_task(start(*turns)) for turns in ([1], [2, 4], [3])]
        await asyncio.sleep(0)
        first.cancel()
        await asyncio.gather(*others)

    with open_journal(take_lock(find_run("r", project.path)), Reporter()) as journal:
        journal.followers.append(lambda events: flushes.append([event.turn for event in events]))
        asyncio.run(start_all(journal))
    assert flushes == [[1, 2, 3], [4]]
    assert [event["turn"] for event in project.events("attempt_started")] == [1, 2, 3, 4]
