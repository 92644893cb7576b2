// What the checks found, test by test.

const TESTS_UNFOLDED = 8;
const TEST_GROUPS = {
  broken: ["broken", "bad", "It does not pass now, and did not fail on the base."],
  still_failing: ["still failing", "bad", "It fails as it did on the base."],
  gone: ["no longer run", "wary", "It ran on the base, and is now missing or skipped."],
  flaky: ["flaky", "wary", "It has both passed and failed on the same code."],
  fixed: ["fixed", "good", "It failed on the base, and passes now."],
  proving: ["proves the change", "good", "It fails without the change, and passes with it."],
};

function showEvidence() {
  const { tally, checks, is_current: isCurrent } = run.evidence;
  byId("evidence-card").hidden = !checks.length && Boolean(run.items || run.review);
  setText("evidence-now", tally);
  refill(byId("evidence"), [
    checks.length && !isCurrent && keyed("old", textElement("p", "remark wary", "The code has changed since these checks ran.")),
    ...checks.map(checkView),
    !checks.length && remark("No check has run, so nothing shows that the change works."),
  ]);
}

function checkView(check) {
  const result = check.passes && check.has_old_failures ? badge("no new failures", "wary") : badge(check.passes ? "PASS" : "FAIL");
  const name = check.failure ? textElement("b", "", capitalised(check.failure)) : textElement("code", "", check.command ?? check.rule);
  const onBase = check.passed_on_base !== null && `On the base it ${check.passed_on_base ? "passed" : "failed"}.`;
  const tests = check.tests.map(testView);
  const folded = tests.slice(TESTS_UNFOLDED);
  const unlisted = check.more_tests + check.more_faults;
  return keyed(check.rule, element("div", "part check",
    element("p", "named", name, result),
    onBase && textElement("p", "muted", onBase),
    ...tests.slice(0, TESTS_UNFOLDED),
    folded.length && element("details", "", textElement("summary", "", counted(folded.length, "more test")), ...folded),
    ...check.faults.map(faultView),
    unlisted && textElement("p", "muted", `${grouped(unlisted)} more are not listed here.`),
  ));
}

function testView({ name, groups, fault }) {
  const badges = groups.map((group) => TEST_GROUPS[group]).map(([word, tone, title]) => Object.assign(badge(word, tone), { title }));
  const line = element("p", "named", textElement("code", "", name), element("span", "badges", ...badges));
  return keyed(name, element("div", "test", line, fault && faultView(fault)));
}

function faultView({ where, expected, actual, output }) {
  const pair = (term, text) => (text ? [textElement("dt", "", term), textElement("dd", "", text)] : []);
  return element("dl", "fault", ...pair("Where", where), ...pair("Expected", expected), ...pair("Got", actual), ...pair("Printed", output));
}
