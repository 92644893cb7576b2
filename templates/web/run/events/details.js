// The chosen row in full, with links to the rows that belong with it.

const MOST_RELATED = 20;
const ENDS = ["run_completed", "run_failed", "review_requested", "run_halted", "run_waiting", "run_cancelled"];
const sideBySide = matchMedia("(min-width: 60rem)");
/** Sections that the reader has opened or closed stay so from row to row. */
const opened = new Map();
/** The number of the event on show. Until the reader picks one, it follows the run. */
let chosen = null;
let shownAsOf = 0;
let opener = null;

/** Picked by the reader. On a narrow screen the details then rise over the page. */
function choose(seq) {
  const cameFromDetails = byId("details").contains(document.activeElement);
  if (!cameFromDetails) opener = document.activeElement;
  goToEvent(seq);
  openAddress();
  if (cameFromDetails || !sideBySide.matches) byId("details").focus({ preventScroll: true });
}

const linkedRow = () => (/^\d+$/.test(address.event) ? rows[address.event - 1] : undefined);
const latestNews = () => rows.findLast((row) => row.verdict || ENDS.includes(row.type)) ?? rows[0];

/** Shows what the address names, and brings it into view. */
function openAddress() {
  const row = linkedRow();
  showDetails((row ?? latestNews()).seq);
  showWrongLink();
  showItems();
  byId("details").classList.toggle("risen", Boolean(row));
  if (!row) return showTimeline();
  reveal(row);
  const { top, bottom } = byId("details").getBoundingClientRect();
  if (sideBySide.matches && (top > innerHeight * 0.75 || bottom < 0)) byId("details").scrollIntoView({ block: "nearest" });
}

function followDetails() {
  const { seq, turn } = linkedRow() ?? latestNews();
  // A ruling on an item changes what its last attempt says.
  const isOutdated = turn && rows.slice(shownAsOf).some((row) => row.turn === turn);
  if (seq === chosen && !isOutdated) showAbout();
  else showDetails(seq);
  showWrongLink();
}

function showWrongLink() {
  const isWrong = address.event && !linkedRow();
  const message = `This run has no event ${address.event}: its events are numbered 1 to ${grouped(rows.length)}. `;
  refill(byId("wrong-link"), isWrong ? [span(message), link("#", "", span("Go to the run's outcome"))] : []);
}

function closeDetails() {
  if (sideBySide.matches || !linkedRow()) return;
  byId("details").classList.remove("risen");
  setFilter({ event: "" });
  (opener?.isConnected ? opener : scrollToRow(chosen))?.focus();
}

async function showDetails(seq) {
  const isAnother = seq !== chosen;
  [chosen, shownAsOf] = [seq, rows.length];
  showAbout();
  byId("sections").setAttribute("aria-busy", true);
  const parts = await detailsOf(seq).then((sections) => withComparison(rows[seq - 1], sections)).then(
    (sections) => sections.map(sectionView),
    (error) => [remark(error.message)],
  );
  if (chosen !== seq) return;
  refill(byId("sections"), [keyed(seq, element("div", "", ...parts))]);
  byId("sections").setAttribute("aria-busy", false);
  if (isAnother) byId("details").scrollTop = 0;
}

async function detailsOf(seq) {
  if (!SAVED) return ask(`/api${location.pathname}/${seq}`);
  if (SAVED.details[seq]) return SAVED.details[seq];
  throw new Error("This page holds the details of only the newest turns and artifacts.");
}

function showAbout() {
  const row = rows[chosen - 1];
  const related = rows.filter((other) => other !== row && belongTogether(row, other));
  refill(byId("details-title"), [row.version ? pathView(row.text) : headingOf(row)]);
  refill(byId("about"), [
    element("p", "facts", ...factsOf(row), span(inARow(row.seconds && duration(row.seconds), dated(row.at)))),
    ...related.slice(-MOST_RELATED).map((other) => rowButton(other, "related")),
  ]);
  showVersions(row);
}

function belongTogether(row, other) {
  if (row.thread) return row.thread === other.thread;
  return row.turn && other.standing && row.turn === other.turn;
}

function sectionView(section) {
  const { title, text, diff, folded, of } = section;
  const heading = of ? `${title} of ${nameOf(of)}` : title;
  const summary = textElement("summary", "", heading);
  const view = element("details", "section", summary, diff ? diffView(section) : textElement("pre", "", text));
  view.open = opened.get(title) ?? !folded;
  summary.onclick = ({ currentTarget }) => void opened.set(title, !currentTarget.parentNode.open);
  return keyed(heading, view);
}

byId("close").onclick = closeDetails;
// What somebody has begun to read must not give way to the next turn.
byId("details").onpointerdown = () => linkedRow() || setFilter({ event: String(chosen) });
addEventListener("keydown", (event) => event.key === "Escape" && closeDetails());
