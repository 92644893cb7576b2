"""A quest's page, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.page import changed_lines, fits_a_phone, save, section

FOLDER = "services/billing/src/main/resources/templates/notifications/monthly/statements"
EDITING = """\
---
items: "**/*.src"
agent: worker
edits: true
---
# Task
Finish {{ item.path }}
# Gate
## finished
- run: `grep -q done {{ item.path }}`
## sure
- run: `! grep -q maybe {{ item.path }}`
- level: review
"""
WORKER = """case $TURNING_ITEM in
    */stubborn.src) echo "try $TURNING_ATTEMPT";;
    */unsure.src) echo 'maybe done';;
    */slow.src) once slow && echo nearly || echo done;;
    *) echo done;;
esac > $TURNING_ITEM"""
WORDS = "---\nitems: words.txt\nagent: worker\n---\n# Task\nSay {{ item }}\n# Gate\n## one\n- run: `true`\n"


@pytest.fixture
def edited(project):
    project.commit({f"{FOLDER}/{n}.src": "todo\n" for n in ("easy", "slow", "stubborn", "unsure")})
    project.agent("worker", WORKER)
    project.write({"r.md": EDITING})
    project.turning("scan", "r.md")
    project.turning("loop", expect=None)
    return project


def item(page, name):
    return page.locator("#items").get_by_role("button", name=name)


def test_an_item_shows_its_name_its_last_change_and_its_ruling(edited, visit):
    page = visit(edited.serve(), "runs/r")
    item(page, "stubborn.src").click()
    expect(changed_lines(page, "details[data-key='Diff']")).to_have_text(["-try 2", "+try 3"])
    item(page, "unsure.src").click()
    expect(section(page, "Verdict")).to_contain_text("Needs review because of the rule `sure`")
    edited.turning("approve", "r", "--item", f"{FOLDER}/unsure.src", "-m", "Fine", expect=None)
    expect(item(page, "unsure.src")).to_contain_text("approved by the user")
    expect(section(page, "Ruling")).to_have_text("The user approved this item. Fine")
    item(page, "unsure.src").click()
    expect(page.locator("#about .facts").first).to_contain_text("passed")
    expect(section(page, "Ruling")).to_be_visible()
    expect(section(page, "Verdict")).to_have_count(0)

    page = visit(save(edited))
    assert fits_a_phone(page)
    for row in (item(page, "stubborn.src"), page.locator("#rows button", has_text="stubborn").last):
        row.scroll_into_view_if_needed()
        for part in (".name", ".badge"):
            expect(row.locator(part)).to_be_in_viewport(ratio=0.99)
        assert row.locator(".name").evaluate("name => name.scrollWidth <= name.clientWidth")


def test_items_are_found_by_rule_state_and_search_and_a_reload_keeps_them(edited, visit):
    page = visit(save(edited))
    names = page.locator("#items .name")
    expect(page.locator("#rules code")).to_have_text(["finished", "sure"])
    rule = page.locator("#rules").get_by_role("button", name="finished")
    expect(rule).to_contain_text("caught 2 items, and now holds back 1")
    rule.click()
    expect(names).to_have_text(["slow.src", "stubborn.src"])
    page.locator("#standings").get_by_role("button", name="passed").click()
    page.reload()
    expect(names).to_have_text(["slow.src"])
    page.fill("#search", "UNSURE")
    page.get_by_role("button", name="No item matches").click()
    expect(names).to_have_count(4)
    page.fill("#search", "took turn 3")
    page.reload()
    expect(names).to_have_text(["stubborn.src"])
    expect(page.locator("#search")).to_have_value("took turn 3")


def test_no_click_is_lost_while_jobs_bring_news(project, visit):
    project.agent("worker", '[ $TURNING_TURN -le 4 ] || await "$NOTES/go-$TURNING_TURN"')
    project.write({"r.md": WORDS, "words.txt": "".join(f"w{n}\n" for n in range(1, 13))})
    project.turning("scan", "r.md")
    project.spawn("loop", "--jobs", "4")
    page = visit(project.serve(), "runs/r")
    expect(page.locator("#standings")).to_contain_text("passed 4")
    page.fill("#search", "w11")  # which is in the item, and not in its id
    expect(page.locator("#items .about")).to_have_text(["w11"])
    page.fill("#search", "")
    # Each poll is held back until its news is there, so that news comes during every press.
    polls, asks_for_news = [], re.compile(r"\?after=")
    page.route(asks_for_news, lambda poll: polls.append(poll))
    buttons = [
        (item(page, "w2"), "aria-current"),
        (page.locator("#rows .attempt_recorded", has_text="took turn 3"), "aria-current"),
        (page.locator("#standings").get_by_role("button", name="passed"), "aria-pressed"),
        (page.locator("#filters").get_by_role("button", name="Turns"), "aria-pressed"),
    ]
    for turn, (button, mark) in enumerate(buttons, 5):
        while not polls:
            page.wait_for_timeout(20)
        button.hover()
        page.mouse.down()
        (project.notes / f"go-{turn}").touch()
        project.wait_for(lambda turn=turn: len(project.events("attempt_recorded")) == turn)
        with page.expect_request_finished(lambda poll: asks_for_news.search(poll.url)):
            polls.pop().continue_()
        page.wait_for_timeout(100)  # in which a page that did not wait would redraw
        page.mouse.up()
        expect(button).to_have_attribute(mark, "true")
        expect(page.locator("#standings")).to_contain_text(f"passed {turn}")
    page.unroute(asks_for_news)
    for turn in range(9, 13):
        (project.notes / f"go-{turn}").touch()
    expect(page.locator("#sentence")).to_contain_text("completed")
