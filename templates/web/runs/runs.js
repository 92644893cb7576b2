// The list of runs.

let seen = "";

function runEntry(run) {
  const facts = run.started_at && inARow(progressOf(run), run.spent, dated(run.started_at), run.backlog && `a task of ${run.backlog}`);
  const heading = element("span", "heading", textElement("b", "", run.run), run.landed && badge("landed"), badge(run.status));
  return keyed(run.run, element("li", "", link(runAddress(run.run), "", heading, span(run.title), span(facts, "muted"))));
}

function backlogEntry([plan, runs]) {
  const heading = element("span", "heading", textElement("b", "", plan), badge("backlog"));
  const facts = `${counted(runs.length, "run")}, the newest on ${dated(runs[0].started_at)}`;
  return keyed(plan, element("li", "", link(backlogAddress(plan), "", heading, span(facts, "muted"))));
}

follow(
  () => `/api/runs?seen=${seen}`,
  ({ version, repository, runs }) => {
    seen = version;
    const backlogs = Map.groupBy(runs.filter((run) => run.backlog), (run) => run.backlog);
    setText("repository", `${counted(runs.length, "run")} in ${repository}, newest first`);
    byId("none").hidden = runs.length > 0;
    refill(byId("backlogs"), [...backlogs].map(backlogEntry));
    refill(byId("runs"), runs.map(runEntry));
  },
);
