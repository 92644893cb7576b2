// The top of the page: which run this is, how it stands, and what to do about it.

const MOST_REQUESTS = 10;

function showHeader() {
  const facts = inARow(progressOf(run), run.spent, dated(run.started_at), run.worker && `on the worker ${run.worker}`);
  document.title = `${run.run}: ${wordFor(run.status)} · turning`;
  setText("title", run.title);
  setText("expression", run.expression);
  refill(byId("standing"), [
    badge(run.status),
    run.landed && badge("landed"),
    textElement("b", "", run.run),
    span(facts, "muted"),
    !SAVED && run.backlog && link(backlogAddress(run.backlog), "", span(`A task of ${run.backlog}`)),
    pullRequestLink(run.pull_request),
  ]);
}

function showOutcome() {
  byId("outcome").className = `card ${toneOf(run.status)}`;
  setText("sentence", run.outcome);
  setText("wait", run.wait);
  refill(byId("remarks"), run.remarks.map((text) => element("p", "", ...withCode(text))));
  refill(byId("steps"), run.steps.map(({ command, effect }) =>
    keyed(command, element("li", "", textElement("code", "", command), element("span", "muted", ...withCode(effect))))));
  showOpenRequests();
}

function showOpenRequests() {
  const open = run.open_requests.map(({ id }) => messages.get(id));
  // The user's own come first, since nobody else will answer them.
  const isForUser = (row) => run.open_requests.some(({ id, owner }) => id === row.id && owner === "user");
  const first = open.toSorted((a, b) => isForUser(b) - isForUser(a)).slice(0, MOST_REQUESTS);
  const rest = open.length - first.length;
  refill(byId("requests"), [
    ...first.map((row) => rowButton(row)),
    rest && keyedButton("more", "paging", showAllRequests, span(`${grouped(rest)} more are open`)),
  ]);
}

function showAllRequests() {
  setFilter({ show: "Open" });
  showTimeline();
  byId("timeline").scrollIntoView();
}
