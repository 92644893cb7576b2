// Words and colours for statuses, verdicts and amounts.

const TONES = {
  good: ["completed", "landed", "PASS"],
  bad: ["failed", "halted", "unreadable", "FAIL", "ERROR", "DONE"],
  wary: ["needs_review", "waiting", "interrupted", "REVIEW", "BLOCKED", "blocked", "open"],
  busy: ["running"],
};

const grouped = (number) => number.toLocaleString("en-US");
const span = (text, className = "") => textElement("span", className, text);

const wordFor = (value) => WORDS[value] ?? value;
const toneOf = (value) => Object.keys(TONES).find((name) => TONES[name].includes(value)) ?? "quiet";
const badge = (value, tone = toneOf(value)) => span(wordFor(value), `badge ${tone}`);
const remark = (text) => textElement("p", "remark", text);
const inARow = (...facts) => facts.filter(Boolean).join(" · ");
const runAddress = (name) => `/runs/${encodeURIComponent(name)}`;
const backlogAddress = (plan) => `/backlogs/${encodeURIComponent(plan)}`;

/** The address comes from a run's record, so it must not be able to name a script. */
function pullRequestLink(url) {
  return /^https?:\/\//.test(url) && link(url, "", span("Pull request"));
}

/** Where there is no room, a path loses its first folders and keeps its file's name. */
function pathView(path) {
  const cut = path.lastIndexOf("/") + 1;
  const folders = cut && element("span", "folders", textElement("bdi", "", path.slice(0, cut)));
  return Object.assign(element("span", "path", folders, span(path.slice(cut), "name")), { title: path });
}

/** Our own sentences put a command between backticks. */
function withCode(text) {
  return text.split("`").map((part, index) => part && textElement(index % 2 ? "code" : "span", "", part));
}

function duration(seconds) {
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 3600 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function progressOf(run) {
  return `${grouped(run.turns_done)} of ${counted(run.turns_total, run.items ? "item" : "turn", grouped)}`;
}

function dated(at) {
  return new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
