// What the agents made of the code: a critic's verdict, or a review's decision and findings.

function critiqueBadge(approves, isCurrent = true) {
  return badge(approves ? "approved" : "asked for changes", isCurrent ? (approves ? "good" : "wary") : "quiet");
}

function showCritics() {
  byId("critics-card").hidden = !run.critics.length;
  refill(byId("critics"), run.critics.map(({ seq, address, approves, is_current: isCurrent, report }) => {
    const verdict = critiqueBadge(approves, isCurrent);
    const facts = element("span", "facts", verdict, agentName(address), span(isCurrent ? "on this code" : "on an earlier version"));
    return keyed(address, element("div", "part", keyedButton(seq, "entry", () => choose(seq), facts), textElement("p", "report", report)));
  }));
}

function showDoubts() {
  byId("doubts-card").hidden = !run.doubts.length;
  setText("doubts-title", run.status === "needs_review" ? "Doubts" : "Loose ends");
  const more = run.more_doubts ? [`and ${grouped(run.more_doubts)} more`] : [];
  refill(byId("doubts"), [...run.doubts, ...more].map((doubt) => element("li", "", ...withCode(doubt))));
}

function showReview() {
  byId("decision-card").hidden = byId("findings-card").hidden = !run.review;
  if (!run.review) return;
  const listOf = (title, texts) => texts.length && element("div", "part",
    textElement("h3", "", title), element("ul", "points", ...texts.map((text) => textElement("li", "", text))));
  refill(byId("decision"), [
    run.decision ? textElement("p", "decision", run.decision) : remark("The review has not come to a decision."),
    listOf("Still disputed", run.review.disputed),
    listOf("Actions", run.review.actions),
  ]);
  refill(byId("findings"), [
    ...run.findings.map(findingView),
    element("div", "part", remark(run.findings.length ? run.review.caveat : "No reviewer has reported one.")),
  ]);
}

function findingView({ severity, path, line, quote, what, address }) {
  const tone = { high: "bad", medium: "wary" }[severity] ?? "quiet";
  const facts = element("p", "facts", badge(severity, tone), pathView(`${path}:${line}`), agentName(address));
  return element("div", "part finding", facts, textElement("p", "", what), textElement("pre", "", quote));
}
