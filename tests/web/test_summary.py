"""What a run's page opens on, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.compatibility.recorded import FIRST, RUNS, SECOND, clone
from tests.support import calculator as c
from tests.support.fleet import Fleet, Server
from tests.support.github import GitHubRepository
from tests.support.page import changed_lines, fits_a_phone, save, section
from tests.support.plans import write_plan
from tests.support.programs import MockModel
from turning_git.views.labels import STATUS_WORDS

MARKUP = "<img src=x onerror=console.log(1)>"


def assert_says_what_status_says(page, project):
    _, sentence, *rest = project.turning("status", "r").out.splitlines()
    steps = [step[1] for line in rest if (step := re.match(r"  (turning .*?) +# ", line))]
    expect(page.locator("#sentence")).to_have_text(sentence)
    expect(page.locator("#steps code")).to_have_text(steps)
    expect(page.locator("#steps")).to_be_in_viewport()


def test_a_reviewer_finds_the_change_the_evidence_the_critic_and_the_doubts(project, visit):
    c.make(project)
    test = c.new_test("assert calc.double(2) == 4")
    design = f"echo '{MARKUP}' > 設計.md"
    project.agent("builder", f"if once first; then {c.FIX}; else {c.FEATURE}; {test}; {design}; fi")
    project.agent("critic", f"echo 'No {MARKUP}'; echo 'Verdict: changes'; exit", access="read")
    project.run("2, builder, critic", "--check", c.PYTEST, "--prove", expect=3, cause="asked for")
    for page in (visit(*at) for at in ([project.serve(), "runs/r"], [save(project)])):
        assert_says_what_status_says(page, project)
        assert page.locator("#change .name").all_inner_texts() == [
            "calc.py",
            "test_new.py",
            "設計.md",
        ]
        lines = changed_lines(page, "#change").all_text_contents()
        assert {"+    return a + b\n", "+def double(a):\n", f"+{MARKUP}\n"} <= set(lines)
        expect(page.locator("#evidence .test", has_text=c.ADD)).to_contain_text("fixed")
        expect(page.locator("#evidence .test", has_text="test_new")).to_contain_text("proves")
        expect(page.locator("#critics")).to_contain_text(["asked for changes"])
        expect(page.locator("#critics .report")).to_contain_text(f"No {MARKUP}")
        expect(page.locator("#doubts")).to_contain_text("asked for changes to this code")
        page.locator("#rows .attempt_recorded", has_text="turn 3").click()
        expect(page.locator("#sections .name")).to_contain_text(["設計.md"])
        assert page.locator("main img").count() == 0
        expect(page.locator("#rows .session_reconstructed")).to_have_count(0)
        assert fits_a_phone(page)


@pytest.mark.parametrize(
    ("members", "script", "code", "cause"),
    [
        ("human", "", 3, "is for a person"),
        ("2, agent", "send b.md 'Which key?' 'kind: blocker' 'to: user'", 3, "Which key?"),
        ("agent", "echo 'The disk is full' >&2; exit 1", 4, "The disk is full"),
    ],
)
def test_a_stopped_run_says_why_and_what_to_type(project, visit, members, script, code, cause):
    project.agent("agent", script)
    project.run(members, expect=code, cause=cause)
    page = visit(save(project))
    assert_says_what_status_says(page, project)
    expect(page.locator("#outcome")).to_contain_text(cause)
    hints = re.findall("^hint: .*", project.turning("status").out.replace("`", ""), re.MULTILINE)
    assert len(hints) == (code == 4) and all(hint in page.inner_text("#remarks") for hint in hints)


def test_a_fix_by_hand_is_the_users_and_has_its_diff(project, visit):
    project.run("idle", expect=1, cause="failed")
    page = visit(project.serve(), "runs/r")
    assert_says_what_status_says(page, project)
    project.write({"app.txt": "fixed by hand\n"}, under=project.worktree())
    project.turning("resume")
    expect(page.locator("#sentence")).to_contain_text("completed")
    expect(changed_lines(page, "#change")).to_have_text(["-broken", "+fixed by hand"])
    assert page.get_attribute("#passing svg", "aria-label") == "start: 0, turn 1: 0, your edit: 1"
    page.locator("#by-hand").get_by_role("button", name="app.txt").click()
    expect(changed_lines(page, "#sections")).to_have_text(["-broken", "+fixed by hand"])


def test_a_page_that_is_left_alone_ends_on_the_outcome(project, visit):
    project.start("fixer")
    page = visit(project.serve(), "runs/r")
    expect(section(page, "Goal")).to_have_text("Fix the app")
    page.evaluate("addEventListener('runshown', ({ detail }) => { window.tree = detail.tree; })")
    project.turning("resume")
    expect(page.locator("#details-title")).to_have_text("run completed")
    expect(section(page, "Verdict")).to_have_text("Passed.")
    expect(page.locator("#evidence-now")).to_have_text("1 of 1 checks pass")
    assert page.evaluate("window.tree") == project.git("rev-parse", "turning/r/work^{tree}")


def test_parallel_members_stand_side_by_side_and_candidates_are_ranked(project, visit):
    project.agent("api", "echo api > api.txt")
    project.agent("ui", "echo ui > ui.txt")
    project.agent("wrong", "echo worse > app.txt")
    project.run("p(api, ui), best(wrong, fixer)")
    page = visit(save(project))
    parallel, best = page.locator(".group").all()
    api, ui = (member.bounding_box() for member in parallel.locator(".member").all())
    assert api["y"] == ui["y"] and api["x"] + api["width"] <= ui["x"] + 1
    expect(parallel.locator(".member")).to_contain_text(["api took turn 1", "ui took turn 2"])
    expect(best.locator(".named")).to_have_text(["1. fixerchosen", "2. wrong"])
    expect(best.locator(".candidate .badge")).to_have_text(["passed", "failed"])
    expect(best.locator(".entry")).to_contain_text(["1 of 1 checks pass", "0 of 1 checks pass"])
    assert page.get_attribute("#passing svg", "aria-label").endswith("turn 4: 0, the join: 1")
    for name, line in (("wrong", "+worse"), ("fixer", "+fixed")):
        best.locator(".member", has_text=name).get_by_role("button", name="Its diff").click()
        expect(changed_lines(page, ".group")).to_have_text(["-broken", line])
    assert fits_a_phone(page)


def test_spend_and_a_rate_limit(project, visit):
    script = {
        "Second": [{"status": 429, "retry_after": 3600}],
        "": [{"text": "Looked", "tokens": 990}],
    }
    with MockModel(script) as model:
        price = {"input": 1000, "output": 1000}
        paid = {"use": "openai/m", "base_url": f"{model.url}/v1", "price": price}
        project.configure(agents={"paid": paid})
        project.start('paid, t("Second", paid)', "--max-usd", "5")
        page = visit(project.serve(), "runs/r")
        project.spawn("resume")
        expect(page.locator("#wait")).to_contain_text(re.compile("rate limited.* until "))
        expect(page.locator("#spend-title")).to_have_text("Estimated spend")
        expect(page.locator("#spend-now")).to_have_text("$1.00")
        expect(page.locator("#spent")).to_contain_text(re.compile(r"1,000 tokens.*budget is \$5"))
        project.turning("pause")
        expect(page.locator("#wait")).to_be_hidden()
    expect(page.locator("#sentence")).to_contain_text("is paused")
    assert_says_what_status_says(page, project)


def test_a_review_opens_on_its_decision_and_findings(project, visit):
    finding = "{severity: high, path: app.txt, line: 1, quote: broken, what: It is broken}"
    project.agent(
        "lens",
        f"""if once first; then send a.md Look 'data: {{findings: [{finding}]}}'; else
        send a.md Agreed 'reply_to: m1' 'data: {{stance: supports}}'
        send b.md 'Do not ship' 'kind: decision' \\
            'data: {{disagreement: m1 is thin, actions: [{{what: Mend it, owner: user}}]}}'; fi""",
    )
    lenses = ("--with", "lens", "--lenses", "risk,cost", "--rounds", "1")
    project.turning("review", "Safe?", "--name", "r", *lenses)
    page = visit(save(project))
    expect(page.locator("#decision")).to_contain_text(re.compile("Do not ship.*Mend it"))
    expect(page.locator(".finding")).to_contain_text(re.compile("high.*app.txt:1.*It is broken"))


def test_a_backlog_shows_its_tasks_their_order_and_its_pull_request(blank, visit, tmp_path):
    tasks = "## late\n- after: first\n\nDO{touch late}\n\n## first\nDO{touch first}\n\n"
    tasks += "## broken\nDO{touch bad}\n\n## held\n- after: broken\n\nDO{touch held}\n"
    with GitHubRepository(tmp_path / "github") as hosted:
        hosted.commit("main", {"app.txt": "broken\n"})
        blank.git("clone", "-q", hosted.clone_url, ".")
        blank.env |= hosted.env()
        blank.configure(forge=hosted.settings)
        write_plan(blank, tasks)
        done = blank.turning("tasks", "plan.md", "--pr", "--json", expect=1, cause="pull_request")
    page = visit(blank.serve())
    page.locator("#backlogs").get_by_role("link").click()
    expect(page.locator("#standing")).to_contain_text("2 of 4 tasks landed on tasks/plan")
    steps = [step.locator(".heading").all_text_contents() for step in page.locator("section").all()]
    assert list(map(set, steps)) == [{"firstlanded", "brokenfailed"}, {"latelanded", "heldblocked"}]
    expect(page.locator("li", has_text="held")).to_contain_text("It waits for broken")
    pull_request = page.get_by_role("link", name="Pull request")
    assert pull_request.get_attribute("href") == done.json["pull_request"]
    assert fits_a_phone(page)
    page.get_by_role("link", name="late").click()
    expect(page.locator("#change .name")).to_have_text("late")
    page.get_by_role("link", name="A task of plan").click()
    expect(pull_request).to_be_visible()


def test_a_fleets_run_is_followed_from_another_clone(project, visit, tmp_path):
    server = Server(tmp_path / "temporal")
    try:
        fleet = Fleet(project, server)
        project.agent("slow", "hang; echo fixed > app.txt")
        fleet.start("slow")
        page = visit(fleet.clone().serve(), "runs/r")
        expect(page.locator("#sentence")).to_contain_text("waiting for a worker")
        fleet.worker("a")
        expect(page.locator("#standing")).to_contain_text(re.compile("running.*on the worker"))
        project.release()
        expect(page.locator("#sentence")).to_contain_text("completed")
        expect(changed_lines(page, "#change")).to_have_text(["-broken", "+fixed"])
    finally:
        server.kill()


@pytest.mark.parametrize("bundle", [FIRST, SECOND])
def test_recorded_runs_open_with_details_for_every_type_of_event(blank, visit, bundle):
    url, opened = clone(blank, bundle).serve(), set()
    for run in (run for run in RUNS if run.bundle == bundle):
        page = visit(url, f"runs/{run.name}")
        expect(page.locator("#standing .badge").first).to_have_text(STATUS_WORDS[run.status])
        newest = page.evaluate("Object.fromEntries(rows.map(({ type, seq }) => [type, seq]))")
        for kind in newest.keys() - opened:
            page.evaluate("seq => { location.hash = seq; }", newest[kind])
            page.wait_for_selector(f"#sections [data-key='{newest[kind]}'] .section")
        opened |= newest.keys()


def test_a_turn_that_lacks_proof_says_so_in_the_timeline(project, visit):
    c.make(project)
    project.sh(f"{c.FIX}; git commit -qam 'Fix add'")
    project.agent("builder", "echo '# A remark' >> calc.py; echo Done")
    project.run("builder", "--check", c.PYTEST, "--prove", expect=1, cause="no test proves")
    expect(visit(save(project)).locator(".entry", has_text="Done")).to_contain_text(
        "1 of 1 checks pass, but no test proves the change"
    )
