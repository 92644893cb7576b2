// Words and colours for statuses, verdicts and amounts.

const TONES = {
  good: ["completed", "landed", "PASS"],
  bad: ["failed", "halted", "unreadable", "FAIL", "ERROR", "DONE"],
  wary: ["needs_review", "waiting", "interrupted", "REVIEW", "BLOCKED", "open"],
  busy: ["running"],
};

const grouped = (number) => number.toLocaleString("en-US");
const span = (text, className = "") => textElement("span", className, text);

function badge(word) {
  const tone = Object.keys(TONES).find((name) => TONES[name].includes(word)) ?? "quiet";
  return span(word.replace("_", " "), `badge ${tone}`);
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
