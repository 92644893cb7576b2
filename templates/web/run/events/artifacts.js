// A run's artifacts, and the comparison of any two versions of one.

/** By name, the rows of its versions. */
const artifacts = new Map();

function noteArtifact(row) {
  if (!row.version) return;
  if (!artifacts.has(row.text)) artifacts.set(row.text, []);
  artifacts.get(row.text).push(row);
}

function showArtifacts() {
  byId("artifacts-card").hidden = !artifacts.size;
  refill(byId("artifacts"), [...artifacts].map(([name, versions]) =>
    keyedButton(name, "item", () => choose(versions.at(-1).seq), pathView(name), span(counted(versions.length, "version"), "muted"))));
}

/** The one that the reader picked, or else the one before. */
function comparedWith(row) {
  const versions = artifacts.get(row.text);
  return versions.find(({ version }) => String(version) === address.against) ?? versions[row.version - 2] ?? row;
}

function showVersions(row) {
  byId("versions").hidden = !row.version;
  if (!row.version) return;
  for (const [id, picked] of [["version", row], ["against", comparedWith(row)]]) {
    refill(byId(id), artifacts.get(row.text).map(({ version }) => new Option(`v${version}`, version)));
    if (byId(id).value !== String(picked.version)) byId(id).value = picked.version;
  }
}

/** Worked out here, since a saved page could not hold a diff for every pair. */
async function withComparison(row, sections) {
  const other = row.version && comparedWith(row);
  if (!other || other.version === row.version - 1) return sections;
  const content = sections.filter(({ title }) => title === "Content");
  if (other === row) return content;
  const [old, now] = [await detailsOf(other.seq), sections].map((each) => each.find(({ title }) => title === "Content")?.text ?? "");
  const isCut = [old, now].some((text) => /^\[\.\.\. \d+ bytes cut \.\.\.\]$/m.test(text));
  const leftOut = isCut && `Only the head and the tail were compared. For all of it, type: turning artifacts ${row.text}@v${other.version} v${row.version}`;
  return [{ title: "Changes", diff: true, text: lineDiff(old, now) || "The text is the same.", left_out: leftOut }, ...content];
}

byId("version").onchange = ({ target }) => {
  const { against } = address;
  goToEvent(artifacts.get(rows[chosen - 1].text)[target.value - 1].seq);
  setFilter({ against });
  openAddress();
};
byId("against").onchange = ({ target }) => {
  setFilter({ against: target.value });
  showDetails(chosen);
};
