// The list of runs.

let seen = "";

function runEntry(run) {
  const facts = run.started_at ? [progressOf(run), run.spent, dated(run.started_at)] : [];
  const link = element(
    "a",
    "",
    element("span", "heading", textElement("b", "", run.run), run.landed && badge("landed"), badge(run.status)),
    span(run.title),
    span(facts.filter(Boolean).join(" · "), "muted"),
  );
  link.href = `/runs/${encodeURIComponent(run.run)}`;
  link.dataset.key = run.run;
  return element("li", "", link);
}

follow(
  () => `/api/runs?seen=${seen}`,
  ({ version, repository, runs }) => {
    seen = version;
    byId("repository").textContent = `${counted(runs.length, "run")} in ${repository}, newest first`;
    byId("runs").hidden = !runs.length;
    byId("none").hidden = runs.length > 0;
    refill(byId("runs"), runs.map(runEntry));
  },
);
