"""`turning web`: the real command, and a real browser on what it serves and writes."""

import json
import re
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.page import changed_lines, save, section
from tests.support.project import Project

HOSTILE = "</script><!--<script>console.log(1)</script><img src=x onerror=console.log(2)>"
ASKER = f"""
mkdir -p "$TURNING_OUTBOX/artifacts"
echo 'plan {HOSTILE}' $TURNING_TURN | drop artifacts/plan.md
if [ $TURNING_TURN = 1 ]; then send q.md 'Bounded? {HOSTILE}' 'kind: question' 'to: answerer'
else echo 'fixed {HOSTILE}' > app.txt; fi
echo "I work in $PWD, with notes in $NOTES, errors in 2>$HOME/log"
"""
ANSWERER = "once answered && send a.md 'Three tries' 'kind: answer' 'reply_to: m1'"
QUEST = "---\nitems: words.csv\nid: word\nagent: echo\n---\n# Task\nSay {{ item.word }}\n# Gate\n## one\n- run: `true`\n"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("web")).init()
    project.agent("asker", ASKER)
    project.agent("answerer", ANSWERER)
    project.agent("echo")
    project.run("2, asker, answerer")
    yield project
    project.close()


@pytest.fixture(scope="module")
def url(project):
    return project.serve()


@pytest.fixture(scope="module")
def saved(project):
    project.turning("web", "r", "--out", project.root / "r.html")
    return project.root / "r.html"


@pytest.fixture(params=["served", "saved"])
def page(request, visit, url, saved):
    page = visit(url, "runs/r") if request.param == "served" else visit(saved.as_uri())
    expect(page.locator("#rows")).to_contain_text("run completed")
    return page


def fetch(url, path, method="GET", **headers):
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request(method, path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_lanes_hold_turns_and_join_an_answer_to_its_question(page):
    assert page.locator("#lanes .agent").all_inner_texts() == ["asker", "answerer"]
    assert page.locator("#graph .bar").count() == 4
    dots = page.locator("#graph circle.message").all()
    asked, answered = (f"{dot.get_attribute('cx')} {dot.get_attribute('cy')}" for dot in dots)
    join = page.get_attribute("#graph .join", "d")
    assert join.startswith(f"M{asked}C") and join.endswith(f" {answered}")
    page.locator("#rows .message", has_text="Three tries").click()
    page.locator("#about .related", has_text="question m1").click()
    expect(section(page, "Message")).to_have_text(f"Bounded? {HOSTILE}")
    assert page.locator("main script, main img").count() == 0


def test_a_turn_an_artifact_and_the_plot(page):
    page.locator("#rows .attempt_recorded", has_text="turn 3").click()
    expect(section(page, "Result")).to_contain_text("asker took turn 3")
    expect(section(page, "Prompt")).to_contain_text("Three tries")
    expect(section(page, "Checks")).to_contain_text("`check` passes")
    assert changed_lines(page, "#sections").all_text_contents() == [
        "-broken\n",
        f"+fixed {HOSTILE}\n",
    ]
    page.locator("#artifacts").get_by_role("button", name="plan.md").click()
    for version, turn in (("v1", 1), ("v2", 3)):
        page.select_option("#version", label=version)
        expect(section(page, "Content")).to_have_text(f"plan {HOSTILE} {turn}")
    expect(section(page, "Changes")).to_contain_text(f"-plan {HOSTILE} 1")
    plotted = page.get_attribute("#passing svg", "aria-label")
    assert plotted == "start: 0, turn 1: 0, turn 2: 0, turn 3: 1, turn 4: 1"
    assert page.locator("#spend circle").count() == 5


def test_back_and_a_reload_restore_the_event_and_the_filter(page):
    page.locator("#filters").get_by_role("button", name="Messages").click()
    page.locator("#rows .message", has_text="Bounded?").click()
    page.locator("#about .related", has_text="answer m2").click()
    expect(section(page, "Message")).to_have_text("Three tries")
    page.evaluate("history.back()")
    expect(section(page, "Message")).to_contain_text("Bounded?")
    page.reload()
    expect(section(page, "Message")).to_contain_text("Bounded?")
    expect(page.locator("#rows li")).to_have_count(2)


def test_a_wrong_link_gets_a_message_and_a_way_home(visit, url):
    page = visit(url, "runs/r#9999")
    expect(page.locator("#wrong-link")).to_contain_text("This run has no event 9999")
    page.locator("#wrong-link a").click()
    expect(page.locator("#wrong-link")).to_be_hidden()
    wrong = {"runs/%3Cb%3Enope": "<b>nope", "backlogs/nope": "nope", "else": "no such page"}
    for path, message in wrong.items():
        visit(url, path)
        expect(page.locator("#message")).to_contain_text(message)
    page.get_by_role("link", name="Go to the list of runs").click()
    expect(page.locator("#runs")).to_contain_text("Fix the app")


def test_any_two_versions_of_an_artifact_are_compared(project, visit):
    project.agent(
        "planner",
        'mkdir -p "$TURNING_OUTBOX/artifacts"; seq $TURNING_TURN 99 | drop artifacts/plan.md',
    )
    project.turning("run", 't("Plan", 60, planner)', "--name", "plans", expect=None)
    page = visit(save(project, "plans"))
    page.locator("#artifacts").get_by_role("button", name="60 versions").click()
    expect(changed_lines(page, "#sections")).to_have_text(["-59"])
    page.select_option("#against", label="v1")
    expect(changed_lines(page, "#sections")).to_have_text([f"-{n}" for n in range(1, 60)])
    page.select_option("#version", label="v2")
    page.select_option("#against", label="v4")
    page.reload()
    expect(changed_lines(page, "#sections")).to_have_text(["+2", "+3"])


def test_a_phone_with_a_keyboard_opens_and_closes_details(visit, saved):
    page = visit(saved.as_uri())
    page.set_viewport_size({"width": 320, "height": 640})
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.is_hidden("#details")
    page.focus("#rows [tabindex='0']")
    for key in ("Home", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(section(page, "Goal")).to_be_visible()
    page.keyboard.press("Escape")
    assert page.is_hidden("#details")
    assert "run started" in page.inner_text(":focus")


def test_a_saved_page_names_no_folder_of_this_machine(project, saved):
    text = saved.read_text()
    assert str(project.root.parent) not in text
    assert "I work in \\u003cworktree>, with notes in \\u2026/notes, errors in 2>~/log" in text


def test_a_saved_page_hides_a_coloured_path_and_leaves_routes_in_code(project):
    route = 'app.get("/home/feed/:id")'
    project.agent(
        "router",
        f"""echo '{route}' "$PWD" > routes.js; send m.md Routes 'artifacts: [routes.js]'
        printf 'See \\033[1m%s/notes\\033[0m and \\033[4;31m%s/x\\n' "$HOME" "$NOTES" | tee /dev/stderr""",
    )
    project.turning("run", 't("Route", router)', "--name", "routes", "--check", "true")
    project.turning("web", "routes", "--out", project.root / "routes.html")
    text = (project.root / "routes.html").read_text()
    assert str(project.root.parent) not in text
    saved = json.loads(re.search(r"const SAVED = (.*);", text)[1])
    shown = {each["title"]: each["text"] for row in saved["details"].values() for each in row}
    assert shown["Content"] == f"{route} <worktree>"
    assert f"+{route} <worktree>" in shown["Diff"]
    assert r"See \x1b[1m~/notes\x1b[0m and \x1b[4;31m…/x" in shown["Result"]


def test_a_back_off_shows_for_as_long_as_it_lasts(project, visit, url):
    project.agent("crasher", "exit 1")
    project.configure(limits={"backoff_seconds": 600})
    project.turning("start", 't("Crash", crasher)', "--name", "resting")
    project.configure(limits={"backoff_seconds": 0})
    page = visit(url, "runs/resting")
    project.spawn("resume", "resting")
    expect(page.locator("#wait")).to_contain_text("backing off: waiting 600 s, until ")
    project.turning("pause", "resting")
    expect(page.locator("#sentence")).to_contain_text("is paused")
    expect(page.locator("#wait")).to_be_hidden()


def test_the_list_leads_to_a_run_that_is_followed_live(project, visit, url):
    page = visit(url)
    project.turning("start", 't("Later", echo)', "--name", "live")
    page.get_by_role("link", name="live ready").click()
    expect(page.locator("#rows li")).to_have_count(1)
    page.evaluate("window.sameDocument = true")
    project.turning("say", "Mind the cache", "--run", "live")
    expect(page.locator("#rows li")).to_contain_text(["run started", "Mind the cache"])
    assert page.evaluate("window.sameDocument")
    assert page.locator("#lanes .agent").all_inner_texts() == ["echo", "user"]
    page.get_by_role("link", name="Checker").click()
    expect(page.locator("#counts")).to_have_text("4 agents, 12 turns")


def test_a_long_run_is_caught_up_with_and_shown_a_window_at_a_time(project, visit, url):
    notes = [{"body": f"Note {number}"} for number in range(1, 251)]
    (project.notes / "notes.json").write_text(json.dumps(notes))
    project.agent("talker", 'drop notes.json < "$NOTES/notes.json"; touch said')
    project.turning("start", 't("Talk", talker)', "--name", "long", "--check", "true")
    page = visit(url, "runs/long")
    expect(page.locator("#rows li")).to_have_count(1)
    page.goto("about:blank")
    project.turning("resume", "long")
    visit(url, "runs/long")
    expect(page.locator("#rows")).to_contain_text("run completed")
    assert page.locator("#rows li").count() == 200
    page.get_by_role("button", name="55 earlier").click()
    expect(page.locator("#rows li").first).to_contain_text("run started")


def test_an_open_question_is_one_click_away_in_a_long_run(project, visit, url):
    notes = [{"body": "Which port?", "kind": "question", "to": "user"}]
    notes += [{"body": f"Note {number}"} for number in range(2000)]
    (project.notes / "asked.json").write_text(json.dumps(notes))
    project.agent("wonderer", 'drop notes.json < "$NOTES/asked.json"')
    project.turning("run", 't("Ask", wonderer)', "--name", "asked", expect=None)
    page = visit(url, "runs/asked")
    expect(page.locator("#rows li")).to_have_count(200)
    expect(page.locator("#rows")).not_to_contain_text("Which port?")
    page.locator("#outcome").get_by_role("button", name="Which port?").click()
    expect(section(page, "Message")).to_be_in_viewport()
    expect(page.locator("#rows [aria-current='true']")).to_contain_text("Which port?")


def test_a_quest_shows_its_counts_and_items(project, visit, url):
    project.write({"words.md": QUEST, "words.csv": "word\nalpha\nbeta\n"})
    project.turning("scan", "words.md")
    project.turning("resume", "words")
    page = visit(url, "runs/words")
    expect(page.locator("#standings button")).to_have_text(["all 2", "passed 2"])
    page.locator("#items").get_by_role("button", name="beta").click()
    expect(section(page, "Item")).to_contain_text("word: beta")
    project.turning("retry", "words", "--state", "PASS")
    expect(page.locator("#items").get_by_text("to do")).to_have_count(2)


def test_nothing_is_sent_twice(url):
    whole = json.loads(fetch(url, "/api/runs/r")[1])
    count = len(whole["rows"])
    assert fetch(url, f"/api/runs/r?after={count}&seen={whole['version']}") == (204, "")
    assert json.loads(fetch(url, f"/api/runs/r?after={count - 1}")[1])["rows"] == whole["rows"][-1:]


def test_the_server_only_reads_only_runs_and_only_for_its_own_host(url):
    assert fetch(url, "/runs/r", "HEAD") == (200, "")
    assert fetch(url, "/runs/r", "POST")[0] == 405
    for host in ("example.invalid", "localhost.example.invalid", ""):
        assert fetch(url, "/api/runs", Host=host)[0] == 403
    outside = ("/app.txt", "/runs/../app.txt", "/runs/..%2Fapp.txt", "/api/runs/r/app.txt")
    for path in (*outside, "/api/runs/main", "/api/runs/r/0", "/api/runs/r?after=x"):
        assert fetch(url, path)[0] == 404, path


def test_the_command_explains_a_busy_port_and_an_unknown_run(project, url):
    project.turning("web", "--port", urlsplit(url).port, expect=4, cause="cannot listen")
    project.turning("web", "nope", expect=2, cause="no run named")
