// The chosen row in full, with links to the rows that belong with it.

const MOST_RELATED = 20;
const sideBySide = matchMedia("(min-width: 60rem)");
/** Sections that the reader has opened or closed stay so from row to row. */
const opened = new Map();
let chosen = null;
let opener = null;

/** Chosen by the reader. On a narrow screen the details then rise over the page. */
function choose(seq) {
  if (!byId("details").contains(document.activeElement)) opener = document.activeElement.closest("[id]");
  const cameFromDetails = byId("details").contains(document.activeElement);
  history.replaceState(null, "", `#${seq}`);
  showDetails(seq);
  byId("details").classList.add("risen");
  if (cameFromDetails || !sideBySide.matches) byId("details").focus({ preventScroll: true });
  reveal(rows[seq - 1]);
}

function closeDetails() {
  byId("details").classList.remove("risen");
  (opener?.querySelector(`[data-key="${chosen}"]`) ?? scrollToRow(chosen))?.focus();
}

async function showDetails(seq) {
  const remark = (text) => textElement("p", "remark", text);
  chosen = seq;
  showAbout();
  byId("sections").replaceChildren(remark("Loading…"));
  byId("details").scrollTop = 0;
  const parts = await detailsOf(seq).then(
    (sections) => sections.map(sectionView),
    (error) => [remark(error.message)],
  );
  if (chosen === seq) byId("sections").replaceChildren(...parts);
}

async function detailsOf(seq) {
  if (!SAVED) return ask(`/api${location.pathname}/${seq}`);
  if (SAVED.details[seq]) return SAVED.details[seq];
  throw new Error("This page holds the details of only the newest turns and artifacts.");
}

function showAbout() {
  const row = rows[chosen - 1];
  const time = [row.seconds && duration(row.seconds), dated(row.at)].filter(Boolean).join(" · ");
  const related = rows.filter((other) => other !== row && belongTogether(row, other));
  byId("details-title").textContent = row.version ? `${row.text} v${row.version}` : headingOf(row);
  refill(byId("about"), [
    element("p", "facts", ...factsOf(row), span(time)),
    ...related.slice(-MOST_RELATED).map((other) => rowButton(other, "related", () => choose(other.seq))),
  ]);
}

function belongTogether(row, other) {
  if (row.thread) return row.thread === other.thread;
  if (row.version) return other.version && row.text === other.text;
  return row.attempt && other.verdict && row.turn === other.turn;
}

function sectionView({ title, text, diff, folded }) {
  const body = diff ? diffView(text) : textElement("pre", "", text);
  const summary = textElement("summary", "", title);
  const section = element("details", "", summary, body);
  section.open = opened.get(title) ?? !folded;
  summary.onclick = () => opened.set(title, !section.open);
  return section;
}

function diffView(text) {
  const view = element("pre", "diff");
  let inHeader = false;
  for (const line of text.split("\n")) {
    inHeader = line.startsWith("diff ") || (inHeader && !line.startsWith("@@"));
    if (inHeader && /^(index|---|\+\+\+) /.test(line)) continue;
    const kind = inHeader ? "file" : { "+": "good", "-": "bad", "@": "quiet" }[line[0]];
    view.appendChild(span(`${line}\n`, kind));
  }
  return view;
}

byId("close").onclick = closeDetails;
addEventListener("keydown", (event) => event.key === "Escape" && closeDetails());
