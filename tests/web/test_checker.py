import json
import re
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.language.test_intent import EXPRESSIONS, PLAIN_WORDS
from tests.web.generated_expressions import at_the_limits, generated
from turning_git.cli.arguments import read_expression
from turning_git.errors import TurningError
from turning_git.language.location import ExpressionError
from turning_git.language.parser import parse, parse_with_goal
from turning_git.language.schedule import first_slots
from turning_git.language.tree import Team, walk
from turning_git.web.pages import checker_page
from turning_git.web.wording import wording

CORPUS = json.loads((Path(__file__).parents[1] / "language/corpus.json").read_text())
CORPUS_TEXTS = [case["text"] for case in CORPUS["valid"] + CORPUS["invalid"]]
TURNS_COMPARED = 50
ROWS_AT_A_TIME = 200

# JSON both ways: it carries lone surrogates, and is far quicker than Playwright's own encoding.
PAGE_OUTCOMES = """([texts, limit]) => {
  const walk = (node) => [node, ...(node.members ?? []).flatMap(walk)];
  return JSON.stringify(JSON.parse(texts).map((text) => {
    try {
      const root = parse(text);
      return {
        tree: walk(root).map((node) =>
          [node.address, node.model ?? node.goal, node.label, `${node.leaves}`, `${node.turns}`,
           `${node.steps}`, node.kind]),
        schedule: firstTurns(root, limit).map(({ turn, step, round, leaf }) => [turn, step, round, leaf.address]),
      };
    } catch (error) {
      return { line: error.line, column: error.column, reason: error.message, hint: error.hint, kind: error.kind };
    }
  }));
}"""
PAGE_READINGS = """(texts) => JSON.stringify(JSON.parse(texts).map((text) => {
  try {
    const { root } = interpret(text);
    return [root.goal, `${root.turns}`];
  } catch (error) {
    return /preset/i.test(error.kind) ? [error.message, error.hint] : "a broken expression";
  }
}))"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    path = tmp_path_factory.mktemp("web") / "checker.html"
    path.write_bytes(checker_page().encode())
    return path.as_uri()


@pytest.fixture
def page(visit, url):
    return visit(url)


def python_outcome(text):
    try:
        root = parse(text)
    except ExpressionError as error:
        # A browser does not know the names of characters.
        reason = re.sub(r"(U\+[0-9A-F]+) \(.*\)", r"\1", error.reason)
        return {"line": error.line, "column": error.column, "reason": reason, "hint": error.hint}
    return {
        "tree": [
            [
                node.address,
                node.goal if isinstance(node, Team) else node.model,
                node.label,
                str(node.leaves),
                str(node.turns),
                str(node.steps),
                node.kind if isinstance(node, Team) else "leaf",
            ]
            for node in walk(root)
        ],
        "schedule": [
            [slot.turn, slot.step, slot.rounds[0], slot.leaf.address]
            for slot in first_slots(root, TURNS_COMPARED)
        ],
    }


def enter(page, text):
    page.get_by_label("Expression").fill(text)


def rows(page, part):
    return page.locator(f"#{part} :is(.row, h3)").evaluate_all(
        "rows => rows.map(row => [...row.childNodes].map(cell => cell.textContent).join(' '))"
    )


def test_the_page_and_python_agree(page):
    texts = [*CORPUS_TEXTS, *generated(3000, seed=1), *at_the_limits()]
    outcomes = json.loads(page.evaluate(PAGE_OUTCOMES, [json.dumps(texts), TURNS_COMPARED]))
    kinds = [outcome.pop("kind", "valid") for outcome in outcomes]
    for text, outcome in zip(texts, outcomes, strict=True):
        assert outcome == python_outcome(text), ascii(text[:300])
    assert set(kinds) == {"valid", *wording()}
    assert 750 < kinds.count("valid") < len(kinds) - 750


def as_plan_reads(text):
    try:
        expression, goal, _ = read_expression(text, None)
        root = parse_with_goal(expression, goal)
    except ExpressionError:
        return "a broken expression"
    except TurningError as error:
        return [str(error), error.hint]
    return [root.goal, str(root.turns)]


def test_the_page_and_plan_agree_on_what_is_plain_words(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # away from this project's own presets
    words = ["solo", "Solo", "sollo", "through", "first", "test", "fault", "refactor", "設計", "$&"]
    texts = [*words, *EXPRESSIONS, *PLAIN_WORDS, *generated(1000, seed=2)]
    texts = [text for text in texts if not text.startswith("@")]
    outcomes = json.loads(page.evaluate(PAGE_READINGS, json.dumps(texts)))
    for text, outcome in zip(texts, outcomes, strict=True):
        assert outcome == as_plan_reads(text), ascii(text[:300])
    enter(page, "fix the login bug")
    assert page.inner_text("#counts") == "2 agents, 6 turns"
    assert page.inner_text("#expanded") == 't("fix the login bug", 3, builder, critic)'
    assert page.inner_text(".goal") == "fix the login bug"
    enter(page, "@team.t")
    assert page.inner_text("#reason") == "this page cannot read a file"
    assert page.is_hidden("#plain-words") and page.is_hidden("#command")


def test_the_command_can_be_pasted_into_a_shell(page):
    def pasted(text):
        enter(page, text)
        script = f'turning() {{ printf "%s\\0" "$@"; }}; {page.inner_text("#command")}'
        return subprocess.check_output(["sh", "-c", script], text=True).split("\0")[1:-1]

    for text in ('t("Don\'t $HOME `x` \\"y\\"",\n  a)', "it's Bob's  'bug'"):
        assert pasted(text) == [text]
    assert pasted("-v isn't quiet") == ["--", "-v isn't quiet"]
    assert pasted("fix it\x15 now") == ["default", "--goal", "@FILE"]
    assert pasted(f't("{"x" * 200_000}", a)') == ["@FILE"]


def test_a_team_shows_its_counts_tree_and_schedule(page):
    enter(page, 't("Go", 2, a:x, t:in("Deeper", 2, b))')
    assert page.inner_text("#counts") == "2 agents, 6 turns"
    assert rows(page, "tree") == [
        "t 2 rounds root",
        "a:x root/01",
        "t:in 2 rounds root/02",
        "b root/02/01",
    ]
    assert page.locator(".goal").all_inner_texts() == ["Go", "Deeper"]
    assert rows(page, "schedule") == [
        *["Round 1 of 2", "1 a:x root/01", "2 b root/02/01", "3 b root/02/01"],
        *["Round 2 of 2", "4 a:x root/01", "5 b root/02/01", "6 b root/02/01"],
    ]
    expect(page.get_by_role("status")).to_have_text("2 agents, 6 turns")


def test_an_error_is_marked_announced_and_reached_by_keyboard(page):
    enter(page, 't(\n"😀", a:b:c)')
    assert page.locator(".excerpt > *").all_text_contents() == ['"😀", a:b', ":", "c)"]
    assert page.inner_text("#reason") == "a name takes only one ':' suffix"
    assert page.inner_text("#hint").startswith("write model:label")
    assert page.is_hidden("#plan") and page.is_hidden("#counts")
    assert page.get_attribute("#expression", "aria-invalid") == "true"
    expect(page.get_by_role("status")).to_contain_text("Line 2, column 9: a name takes")
    for key in ("Tab", "Enter", "Delete"):
        page.keyboard.press(key)
    assert rows(page, "tree")[1] == "a:bc root/01"
    assert page.is_hidden("#error")


def test_markup_stays_text(page):
    markup = "</script><script>console.log(1)</script><img src=x onerror=console.log(2)>"
    enter(page, f't("{markup}", a)')
    assert page.inner_text(".goal") == markup
    enter(page, f't("g", {markup})')
    assert markup in page.text_content("#excerpt")
    assert page.locator("main script, main img").count() == 0


def test_a_billion_rounds_are_listed_a_part_at_a_time(page):
    enter(page, 't("g", 1000000000, a, t(9007199254740993, b))')
    turns = 10**9 * (2**53 + 2)
    assert page.inner_text("#counts") == f"2 agents, {turns} turns"
    assert page.locator("#schedule li").count() == ROWS_AT_A_TIME
    enter(page, 't("g", 1000000000, a)')
    page.get_by_role("button", name="Show more turns").click()
    assert page.locator("#schedule li").count() == 2 * ROWS_AT_A_TIME
    assert page.inner_text("#schedule-more span") == "and 999999600 more turns"
    assert page.inner_text(":focus .turn") == "201"


def test_ten_thousand_agents_are_listed_a_part_at_a_time(page):
    enter(page, 't("g"' + ",a" * 10_000 + ")")
    assert page.inner_text("#counts") == "10000 agents, 10000 turns"
    assert page.locator("#tree .leaf").count() == ROWS_AT_A_TIME
    assert page.inner_text("#tree-more span") == "and 9800 more agents"


def test_the_fragment_round_trips(page, url):
    text = "t(\"100% #1 + 😀 %41 'é'\",\n  a/b@c)"
    enter(page, text)
    expect(page).to_have_url(f"{url}#{quote(text, safe='')}")
    page.reload()
    assert page.input_value("#expression") == text


def test_a_changed_fragment_is_read_even_if_malformed(page, url):
    page.goto(f"{url}#t(%22100%%20%E0%A4%22,%zz")
    expect(page.locator("#expression")).to_have_value('t("100% \ufffd",%zz')
    assert page.inner_text("#reason") == "expected a member, found '%'"


def test_examples_work_and_back_undoes_one(page):
    enter(page, 't("Mine", a)')
    verdicts = {}
    buttons = page.get_by_role("group", name="Examples").get_by_role("button").all()
    for button in buttons:
        button.press("Enter")
        verdicts[button.inner_text()] = page.is_visible("#counts")
    assert [name for name, valid in verdicts.items() if not valid] == ["A mistake"]
    page.evaluate(f"history.go(-{len(buttons)})")
    expect(page.locator("#expression")).to_have_value('t("Mine", a)')


def test_nothing_sticks_out_of_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    long = "x" * 500
    for text in (
        f't("{long}", {"9" * 500}, {"t(" * 60}{long}:{long}{")" * 61}',
        f't("{long}" ?{long}',
    ):
        enter(page, text)
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert 0 < page.locator("mark").bounding_box()["x"] < 300


def test_the_policy_allows_no_other_script(tab, tmp_path):
    altered = tmp_path / "altered.html"
    stranger = "<script>document.title = 'ran'</script>"
    altered.write_bytes(checker_page().replace("</body>", stranger).encode())
    tab.goto(altered.as_uri())
    assert tab.inner_text("#counts") == "4 agents, 12 turns"
    assert tab.title() != "ran"


@pytest.mark.main_path
def test_the_command_writes_the_page_outside_a_repository(blank):
    done = blank.turning("web", "--checker", "my page.html")
    assert (blank.path / "my page.html").read_bytes() == checker_page().encode()
    assert (blank.path / "my page.html").as_uri() in done.err


def test_the_command_explains_bad_usage(blank):
    blank.turning("web", expect=2, cause="turning web --checker")
    blank.turning("web", "--checker", "no/page.html", expect=2, cause="cannot write no/page.html")
