// Joins a run's rows, from the server or saved in this page, to the views.

/** Event N is at index N - 1. */
const rows = [];
const messages = new Map();
const starts = new Map();
const artifacts = new Map();
let run = null;

function note(row) {
  rows.push(row);
  noteItems(row);
  if (row.type === "message") {
    row.thread = messages.get(row.reply_to)?.thread ?? row.id;
    messages.set(row.id, row);
  } else if (row.version) {
    if (!artifacts.has(row.text)) artifacts.set(row.text, []);
    artifacts.get(row.text).push(row);
  } else if (row.type === "attempt_started") {
    starts.set(row.turn, row);
  } else if (row.attempt && starts.has(row.turn)) {
    starts.get(row.turn).ended = row.seq;
    starts.delete(row.turn);
  }
}

function showHeader() {
  const open = run.open_requests.length;
  const facts = [progressOf(run), counted(run.events, "event", grouped), open && counted(open, "open request")];
  document.title = `${run.run}: ${run.status.replace("_", " ")} · turning`;
  byId("title").textContent = run.title;
  byId("expression").textContent = run.expression;
  byId("stop").textContent = run.status === "running" ? run.wait : run.stop;
  refill(byId("standing"), [
    badge(run.status),
    run.landed && badge("landed"),
    textElement("b", "", run.run),
    span(facts.filter(Boolean).join(" · "), "muted"),
  ]);
}

function showArtifacts() {
  const versionButton = ({ seq, version }) => keyedButton(seq, "", () => choose(seq), span(`v${version}`));
  byId("artifacts-card").hidden = !artifacts.size;
  refill(byId("artifacts"), [...artifacts].map(([name, versions]) =>
    element("li", "choices", textElement("code", "", name), ...versions.map(versionButton))));
}

const linkedRow = () => rows[Number(location.hash.slice(1)) - 1];

/** Returns whether the server has more rows to give. */
function take(news) {
  // Another run has taken this one's name, or its log was wound back.
  if (run && (news.id !== run.id || news.events < rows.length)) return location.reload();
  run = news;
  news.rows.forEach(note);
  showHeader();
  if (rows.length < run.events) return true;
  showArtifacts();
  showItems();
  showPlots();
  if (chosen) showAbout();
  else if (linkedRow()) choose(linkedRow().seq);
  else if (sideBySide.matches) showDetails((rows.findLast((row) => row.files) ?? rows[0]).seq);
  showTimeline();
  dispatchEvent(new CustomEvent("runshown", { detail: run }));
  return false;
}

addEventListener("hashchange", () => linkedRow() && choose(linkedRow().seq));
addEventListener("resize", () => {
  if (!run) return;
  showPlots();
  drawLanes(shown);
});
if (SAVED) take(SAVED);
else follow(() => `/api${location.pathname}?after=${rows.length}&seen=${run?.version ?? ""}`, take);
