"""`turning web --control` in a real browser: each action, and the queue of reviews."""

import pytest
from playwright.sync_api import expect

from tests.support.control import UNSURE, ControlServer, run_that_needs_review
from tests.support.quests import counts, scan

MARKUP = "<img src=x onerror=console.log(1)>"
INVOICES = f"number,text\n1,1.50 {MARKUP}\n2,2.50\n3,3.50\n4,4.50\n"
EDITS = """\
---
items: app.txt
format: glob
agent: editor
edits: true
---
# Task
Fix {{ item.path }}
# Gate
## sure
- field: sure
- matches: 'yes'
- level: review
"""


@pytest.fixture
def control(project, visit):
    """Starts a server, and opens the address that it prints. The tab leaves before it stops."""

    def control():
        server = ControlServer(project, "r")
        page = visit(server.root, server.address.removeprefix(server.root))
        expect(page.locator("#actions button").first).to_be_visible()
        return page, server

    return control


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def act(page, name, text=None):
    button(page, name).click()
    if text:
        page.keyboard.insert_text(text)
    page.click("#actions form .main")


def expect_offers(page, *names):
    expect(page.locator("#actions > .offers button")).to_have_text(list(names))


def expect_item(page, title, count):
    expect(page.locator("#queue .standing b")).to_have_text(title)
    expect(page.locator("#queue .card-head > span")).to_have_text(count)
    expect(page.locator("#queue")).to_have_attribute("aria-busy", "false")


def rulings(project):
    return [(e.get("item"), e["approved"], e.get("note", "")) for e in project.events("ruling")]


def test_a_live_run_is_steered_paused_answered_resumed_and_cancelled(project, control):
    ask = f"send q.md 'Which? {MARKUP}' 'kind: question' 'to: user'"
    project.agent("slow", f'once asked && {ask}; await "$NOTES/go-$TURNING_TURN"')
    project.start("2, slow")
    page, _ = control()
    act(page, "Resume")
    expect_offers(page, "Answer m1", "Steer", "Pause", "Cancel")

    button(page, "Steer").click()
    page.keyboard.type("Use ")
    project.turning("say", "News from elsewhere")
    expect(page.locator("#rows")).to_contain_text("News from elsewhere")
    page.keyboard.type("tabs")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#actions .notice")).to_contain_text("m3")

    act(page, "Pause")
    expect(page.locator("#actions .notice")).to_contain_text("will pause")
    button(page, "Answer m1").hover()
    page.mouse.down()
    (project.notes / "go-1").touch()
    project.wait_for(lambda: project.status()["status"] == "waiting")
    page.wait_for_timeout(1500)  # the press lasts longer than a poll
    page.mouse.up()
    expect(page.locator("#actions blockquote")).to_have_text(f"Which? {MARKUP}")
    page.keyboard.type("The second")
    expect_offers(page, "Answer m1", "Resume", "Steer", "Cancel")
    expect(page.locator("#actions .notice")).not_to_contain_text("will pause")
    button(page, "Send the answer").click()
    expect_offers(page, "Resume", "Steer", "Cancel")

    act(page, "Resume")
    project.wait_for((project.notes / "prompt-2.1").exists)
    act(page, "Cancel")
    expect_offers(page)
    assert project.status()["status"] == "cancelled"
    said = [(e["kind"], e["body"]) for e in project.events("message")[2:]]
    assert said == [("steer", "Use tabs"), ("answer", "The second")]
    assert "Use tabs" in project.prompt(2) and "The second" in project.prompt(2)


def test_a_run_is_rejected_revised_and_approved_as_it_is_shown(project, control):
    run_that_needs_review(project)
    page, _ = control()
    expect_offers(page, "Approve", "Reject", "Revise", "Cancel")
    act(page, "Reject", "Leave the check alone")
    expect_offers(page, "Resume", "Revise", "Cancel")
    act(page, "Revise", "-- try `again`")
    expect_offers(page, "Approve", "Reject", "Revise", "Cancel")
    assert "-- try `again`" in project.prompt(2)

    button(page, "Approve").click()
    page.keyboard.type("Fine")
    project.turning("revise", "Once more", expect=3, cause="needs review")
    expect(page.locator("#actions .notice")).to_contain_text("The code has changed")
    expect(page.locator("#change")).to_contain_text("# turn 3")
    expect(page.locator("#actions form")).to_have_count(0)
    act(page, "Approve")
    expect_offers(page, "Revise")
    assert project.status()["status"] == "completed"
    assert rulings(project) == [(None, False, "Leave the check alone"), (None, True, "Fine")]


def test_an_approved_turn_goes_on_and_a_spent_budget_is_raised(project, control):
    project.run("idle, human, fixer, idle", expect=3, cause="is for a person")
    page, server = control()
    act(page, "Approve", "Go ahead")
    expect_offers(page, "Revise")
    assert "Go ahead" in project.prompt(3)

    project.turning("revise", "More", "--max-minutes", "0.000001", expect=4, cause="budget")
    expect_offers(page, "Resume", "Steer", "Cancel")
    act(page, "Resume", "0.000002")
    expect(page.locator("#actions .notice.bad")).to_contain_text("budget is spent")
    page.get_by_label("A new limit in minutes").press("Control+a")
    page.keyboard.type("30\n")
    expect_offers(page, "Approve", "Reject", "Steer", "Cancel")

    assert "ticket" not in page.url
    page.reload()
    expect_offers(page, "Approve", "Reject", "Steer", "Cancel")
    page.evaluate("sessionStorage.clear()")
    page.reload()
    expect(page.locator("#actions")).to_contain_text("This tab can only read")
    page.goto(server.address)
    expect(page.locator("#refusal")).to_contain_text("has been used already")
    page.evaluate("address => { location.href = address }", server.next_address())
    act(page, "Reject")
    expect_offers(page)
    assert project.status()["status"] == "cancelled"


def test_the_queue_is_worked_through_from_the_keyboard(project, control):
    scan(project, rules=UNSURE, items=INVOICES)
    page, _ = control()
    act(page, "Resume", "2")
    button(page, "Review 4 items").press("Enter")
    expect_item(page, "1", "1 of 4 · 4 left")
    expect(page.locator("#queue dl")).to_contain_text(MARKUP)
    expect(page.locator("#queue pre")).to_contain_text('{"total": "1.50"}')
    page.keyboard.down("a")
    expect_item(page, "2", "2 of 4 · 3 left")
    page.keyboard.down("a")  # still held
    page.keyboard.up("a")
    page.keyboard.type("jna rare ")  # without waiting for the item
    expect_item(page, "3", "3 of 4 · 3 left")
    project.turning("approve", "--item", "4")
    expect_item(page, "3", "3 of 4 · 2 left")
    page.keyboard.type("joke\nr")
    expect_item(page, "2", "2 of 4 · 1 left")

    project.turning("retry", "--item", "2")
    project.turning("loop", expect=None)
    page.keyboard.press("a")
    expect(page.locator("#queue .notice.bad")).to_contain_text("since it was shown")
    expect_item(page, "2", "2 of 4 · 1 left")
    page.keyboard.press("a")
    expect_item(page, "2", "2 of 4 · none left")

    page.keyboard.press("k")
    expect_item(page, "1", "1 of 4 · none left")
    page.keyboard.press("r")
    expect(page.locator("#queue .standing")).to_contain_text("rejected")
    page.keyboard.press("Escape")
    expect(page.locator("#queue")).to_be_hidden()
    assert rulings(project) == [
        ("1", True, ""),
        ("4", True, ""),
        ("3", False, "a rare joke"),
        ("2", True, ""),
        ("1", False, ""),
    ]


def test_a_phone_shows_an_items_edits_and_approving_puts_them_in(project, control):
    project.agent("editor", """echo fixed > app.txt; echo '{"sure": "no"}'""")
    project.write({"r.md": EDITS})
    project.turning("scan", "r.md")
    project.turning("loop", expect=None)
    page, _ = control()
    page.set_viewport_size({"width": 390, "height": 700})
    button(page, "Review 1 item").click()
    expect(page.locator("#queue .diff pre :is(.good, .bad)")).to_have_text(["-broken", "+fixed"])
    assert page.locator("#queue").evaluate("box => box.scrollWidth <= box.clientWidth")
    button(page, "Approve").click()
    expect_item(page, "app.txt", "1 of 1 · none left")
    assert (counts(project), project.recorded("app.txt")) == ({"PASS": 1}, "fixed\n")
    project.assert_sound()
