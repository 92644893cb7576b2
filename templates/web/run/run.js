// Joins a run's rows, from the server or saved in this page, to the views.

/** Event N is at index N - 1. */
const rows = [];
const messages = new Map();
const starts = new Map();
let run = null;

function note(row) {
  rows.push(row);
  noteItems(row);
  noteGroup(row);
  noteArtifact(row);
  if (row.type === "message") {
    row.thread = messages.get(row.reply_to)?.thread ?? row.id;
    messages.set(row.id, row);
  } else if (row.type === "attempt_started") {
    starts.set(row.turn, row);
  } else if (row.attempt && starts.has(row.turn)) {
    starts.get(row.turn).ended = row.seq;
    starts.delete(row.turn);
  }
}

function showRun() {
  const isFirst = byId("run").hidden;
  byId("run").hidden = false;
  showOutcome();
  showGroups();
  showReview();
  showEditsByHand();
  showDoubts();
  showEvidence();
  showCritics();
  showArtifacts();
  showItems();
  showPlots();
  if (isFirst) return openAddress();
  followDetails();
  showTimeline();
}

/** Returns whether the server has more rows to give. */
function take(news) {
  // Another run has taken this one's name, or its log was wound back.
  if (run && (news.id !== run.id || news.events < rows.length)) return location.reload();
  run = news;
  news.rows.forEach(note);
  showHeader();
  if (news.change) showChange(news.change);
  if (rows.length < run.events) return true;
  showRun();
  dispatchEvent(new CustomEvent("runshown", { detail: run }));
  return false;
}

addEventListener("popstate", () => {
  address = readAddress();
  if (!byId("run").hidden) openAddress();
});
addEventListener("resize", () => {
  if (byId("run").hidden) return;
  showPlots();
  drawLanes(shown);
});
if (SAVED) take(SAVED);
else follow(() => `/api${location.pathname}?after=${rows.length}&seen=${run?.version ?? ""}&change=${run?.change_id ?? "none"}`, take);
