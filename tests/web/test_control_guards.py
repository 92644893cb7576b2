"""`turning web --control` over HTTP: who may act, and on what."""

from urllib.parse import urlsplit

import psutil
import pytest

from tests.support.control import UNSURE, Client, ControlServer, run_that_needs_review
from tests.support.project import Project
from tests.support.quests import counts, scan

RUN, CANCEL = "/control/runs/r", {"action": "cancel"}


@pytest.fixture(scope="module")
def waiting(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("guards")).init()
    project.agent("idle")
    project.run("human, idle", expect=3, cause="is for a person")
    yield project
    project.close()


@pytest.fixture(scope="module")
def server(waiting):
    return ControlServer(waiting).enter()


@pytest.fixture
def unchanged(waiting):
    before = waiting.kinds()
    yield
    assert waiting.kinds() == before


def test_nothing_is_read_or_done_without_the_token(server, waiting, unchanged):
    others = ControlServer(waiting).enter().token
    wrong = [f"Bearer {secret}" for secret in ("", "é", others, server.ticket, server.token[:-1])]
    for authorization in (None, server.token, *wrong):
        assert server.send(RUN, CANCEL, Authorization=authorization)[0] == 401
        assert server.send(RUN, Authorization=authorization)[0] == 401
    assert server.offers() == ["approve", "reject", "steer", "cancel"]


def test_a_request_from_another_origin_is_refused_even_with_the_token(server, unchanged):
    port = urlsplit(server.root).port
    for origin in (None, "null", f"http://127.0.0.1:{port + 1}", f"{server.root}.example.invalid"):
        assert server.send(RUN, CANCEL, Origin=origin)[0] == 403
    rebound = {"Host": "example.invalid", "Origin": "http://example.invalid"}
    assert server.send(RUN, CANCEL, **rebound)[0] == 403
    assert server.send(RUN, method="OPTIONS")[0] == 405


def test_an_address_works_once_and_the_next_is_printed(waiting):
    server = ControlServer(waiting)
    assert server.send(RUN, secret=server.ticket)[0] == 401
    assert server.send("/control/token", {}, server.ticket, Origin=None)[0] == 403
    first = server.enter().token
    status, text = server.send("/control/token", {}, server.ticket)
    assert status == 401 and "has been used already" in text
    server.next_address()
    assert server.enter().token == first


def test_a_request_that_makes_no_sense_changes_nothing(server, unchanged):
    for body in (b"", b"\xff", b"[]", {"action": "land"}, {"action": "approve"}, CANCEL | {"x": 1}):
        assert server.send(RUN, body)[0] == 400
    assert server.send(RUN, b"", **{"Content-Length": "99999999"})[0] == 413
    for path in ("/control/runs/nobody", "/control/runs/..%2Fr", "/control"):
        assert server.send(path, CANCEL)[0] == 404
    assert server.send("/runs/r", CANCEL)[0] == 405
    server.act("answer", request="m9", text="Yes", cause="m9")
    server.act("revise", text=" ", cause="the revision is blank")


def test_without_the_flag_and_in_a_file_there_are_no_controls(waiting, server, unchanged):
    reader = Client(waiting.serve(), server.token)
    assert reader.send(RUN, CANCEL) == (405, "this server only reads")
    assert reader.send(RUN)[0] == reader.send("/control")[0] == 404
    waiting.turning("web", "--out", waiting.root / "r.html")
    assert "Authorization" in server.send("/runs/r")[1]
    assert "Authorization" not in reader.send("/runs/r")[1] + (waiting.root / "r.html").read_text()


def test_it_refuses_to_start_where_an_agent_would_get_the_address(waiting):
    waiting.turning("web", "--control", env={"TURNING_RUN": "r"}, expect=2, cause="an agent's")
    waiting.turning("web", "--control", "--out", "r.html", expect=2, cause="needs a server")
    done = waiting.sh('turning web --control > "$NOTES/address"')
    assert done.code == 2 and "the output goes to a file" in done.err


def is_driver_of(server, process):
    return process["ppid"] == server.pid and "resume" in (process["cmdline"] or ())


def test_no_secret_is_in_a_page_a_file_or_a_process(project):
    project.agent("slow", 'env > "$NOTES/environment"; hang')
    project.start("slow")
    server = ControlServer(project).enter()
    server.act("resume")
    project.wait_for((project.notes / "hanging").exists)
    pages = ("/", "/control", "/runs/r", "/api/runs", "/api/runs/r", RUN)
    places = [server.send(page)[1] for page in pages]
    files = [path for path in project.root.rglob("*") if path.is_file()]
    places += [path.read_text(errors="replace") for path in files if path.exists()]
    own = psutil.Process(server.process.pid)
    # The server starts git too, and that may end at any moment.
    [driver] = [p for p in psutil.process_iter(["ppid", "cmdline"]) if is_driver_of(own, p.info)]
    places += [f"{process.cmdline()} {process.environ()}" for process in (own, driver)]
    assert driver.net_connections() == []
    server.next_address()
    assert not [text for text in places if server.token in text or server.ticket in text]
    server.act("cancel")


@pytest.mark.parametrize("is_turn", [True, False])
def test_a_ruling_holds_only_for_the_tree_that_was_shown(project, is_turn):
    if is_turn:
        project.agent("writer", "echo fixed $TURNING_TURN > app.txt")
        project.run("2, writer, human", expect=3, cause="is for a person")
    else:
        run_that_needs_review(project)
    server = ControlServer(project).enter()
    shown = server.tree()
    project.turning(*(["approve"] if is_turn else ["revise", "More"]), expect=None)
    now, before = server.tree(), project.kinds()
    project.write({"unseen.txt": "new\n"}, under=project.worktree())
    for action in ("approve", "reject"):
        server.act(action, tree=shown, cause="the code has changed since it was shown")
        server.act(action, tree=now, cause="edits that are not recorded")
    assert project.kinds() == before
    assert "resume" in server.offers()
    (project.worktree() / "unseen.txt").unlink()
    server.act("approve", tree=now)
    assert project.status()["status"] == "completed"


def test_a_ruling_holds_only_for_the_answer_that_was_shown(project):
    scan(project, rules=UNSURE)
    project.turning("loop", expect=None)
    server = ControlServer(project).enter()
    assert server.read("/reviews") == [1, 2]
    shown = server.read("/reviews/1")
    project.turning("retry", "--item", "007")
    project.turning("loop", expect=None)
    ruling = {"item": "007", "approved": True}
    server.act("review", **ruling, version=shown["version"], cause="since it was shown")
    assert counts(project) == {"REVIEW": 2}
    server.act("review", **ruling, version=server.read("/reviews/1")["version"])
    assert counts(project) == {"PASS": 1, "REVIEW": 1}
