// The rows of the timeline, a window at a time, so that a long run costs no more than a short one.

const WINDOW = 200;
const FILTERS = {
  // In a quest, where items overlap, the starts would drown the results.
  All: (row) => !row.is_usual && (row.type !== "attempt_started" || !run.items || run.acting.includes(row.seq)),
  Turns: (row) => row.verdict,
  Messages: (row) => row.type === "message",
  Open: (row) => isOpenRequest(row),
};
/** Events whose names would mislead. */
const HEADINGS = {
  user_edit: "edit by hand",
  checkout_changed: "your checkout changed",
  session_reconstructed: "gets a recap",
  review_requested: "needs review",
  schedule_exhausted: "turns finished",
  schedule_stopped: "turns finished",
};
/** Where the window ends among the filtered rows. Null keeps it at the newest. */
let windowEnd = null;
let shown = [];

const currentFilter = () => (Object.hasOwn(FILTERS, address.show) ? address.show : "All");
const passesFilter = (row) => FILTERS[currentFilter()](row);
const isOpenRequest = (row) => row.id && run.open_requests.some(({ id }) => id === row.id);
const buttonOf = (seq) => byId("rows").querySelector(`[data-key="${seq}"]`);

function headingOf(row) {
  const again = row.attempt > 1 ? `attempt ${row.attempt}` : "";
  if (row.item) return element("b", "heading", pathView(row.item), again && span(again));
  if (row.attempt) return textElement("b", "", `turn ${row.turn}${again && `, ${again}`}`);
  if (row.type === "message") return textElement("b", "", `${row.kind} ${row.id}`);
  return textElement("b", "", row.version ? `artifact v${row.version}` : (HEADINGS[row.type] ?? row.type.replaceAll("_", " ")));
}

function factsOf(row) {
  const verdict = row.verdict ?? row.standing;
  return [
    verdict && verdict !== "UNCHECKED" && badge(verdict),
    row.critique && critiqueBadge(row.critique === "approve"),
    isOpenRequest(row) && badge("open"),
    row.lane && agentName(row.lane),
    row.to && span(`→ ${row.to.map(nameOf).join(", ")}`),
    row.reply_to && span(`↩ ${row.reply_to}`),
    row.cause && span(row.cause),
    row.files && span(counted(row.files, "file")),
    row.checks && span(row.checks),
  ];
}

function rowButton(row, className = "") {
  const time = span(new Date(row.at).toTimeString().slice(0, 8), "time");
  const facts = element("span", "facts", headingOf(row), ...factsOf(row));
  const isStart = row.type === "attempt_started";
  if (isStart) facts.append(run.acting.includes(row.seq) ? badge(run.status) : span("starts"));
  const text = !isStart && span(row.text, "text");
  const parts = row.lane ? [facts, time, text] : [text, time];
  return keyedButton(row.seq, `entry ${row.type} ${className}`, () => choose(row.seq), ...parts);
}

function showTimeline() {
  const view = byId("timeline");
  const wasAtEnd = view.scrollHeight - view.scrollTop - view.clientHeight < 40;
  const anchor = shown.at(-1)?.seq;
  const anchorTop = buttonOf(anchor)?.offsetTop;
  const all = rows.filter(passesFilter);
  const end = Math.min(windowEnd ?? all.length, all.length);
  const start = Math.max(end - WINDOW, 0);
  shown = all.slice(start, end);

  const tabStop = shown.find((row) => row.seq === chosen) ?? shown.at(-1);
  refill(byId("rows"), shown.map((row) => {
    const button = rowButton(row, row.lane ? "" : "milestone");
    button.tabIndex = row === tabStop ? 0 : -1;
    button.setAttribute("aria-current", row.seq === chosen);
    return keyed(row.seq, element("li", "", button));
  }));
  offerPage("earlier", start, shown[0], all);
  offerPage("later", all.length - end, shown.at(-1), all);
  const offered = Object.keys(FILTERS).filter((name) => name !== "Open" || run.open_requests.length || name === currentFilter());
  showChoices("filters", offered.map((name) => [name, name]), currentFilter(), (name) => {
    windowEnd = null;
    setFilter({ show: name === "All" ? "" : name });
    showTimeline();
  });
  drawLanes(shown);
  if (wasAtEnd && windowEnd === null && (start > 0 || run.status === "running")) {
    view.scrollTop = view.scrollHeight;
  } else if (buttonOf(anchor)) {
    // Rows that leave the top of the window must not move the one being read.
    view.scrollTop += buttonOf(anchor).offsetTop - anchorTop;
  }
}

function showChoices(id, choices, current, pick) {
  refill(byId(id), choices.map(([value, label]) => {
    const button = keyedButton(value, "", () => pick(value), span(label));
    button.setAttribute("aria-pressed", value === current);
    return button;
  }));
}

function offerPage(id, count, edge, all) {
  setText(id, `${grouped(count)} ${id}`);
  Object.assign(byId(id), { hidden: !count }).onclick = () => {
    centreOn(edge, all);
    showTimeline();
    scrollToRow(edge.seq).focus({ preventScroll: true });
  };
}

function centreOn(row, all) {
  const end = Math.max(all.indexOf(row) + WINDOW / 2, WINDOW);
  windowEnd = end < all.length ? end : null;
}

/** Brings a row into the window, unless the filter leaves it out. */
function reveal(row) {
  const wasShown = shown.includes(row);
  if (!wasShown && passesFilter(row)) centreOn(row, rows.filter(passesFilter));
  showTimeline();
  scrollToRow(row.seq);
}

/** Not scrollIntoView, which would move the whole page too. */
function scrollToRow(seq) {
  const button = buttonOf(seq);
  if (!button) return null;
  const [box, frame] = [button, byId("timeline")].map((each) => each.getBoundingClientRect());
  if (box.top < frame.top + byId("lanes").offsetHeight || box.bottom > frame.bottom + 1) {
    byId("timeline").scrollTop += box.top - frame.top - frame.height / 2;
  }
  return button;
}

byId("rows").addEventListener("keydown", (event) => {
  const buttons = [...byId("rows").querySelectorAll("button")];
  const at = buttons.indexOf(event.target);
  const next = buttons[{ ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: buttons.length - 1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
});
