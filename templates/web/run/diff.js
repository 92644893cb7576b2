// A unified diff, file by file, with the numbers of its lines.

/** Files beyond this many lines in all start folded, so that the rest of the page stays near. */
const LINES_UNFOLDED = 400;
const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
const UNSHOWN_HEADER = /^(index |--- |\+\+\+ |(dis)?similarity |(new|deleted) file mode |rename to )/;

function diffView({ text, left_out: leftOut }) {
  let room = LINES_UNFOLDED;
  const files = text.split(/^(?=diff --git )/m).map((part) => {
    const lines = part.replace(/\n$/, "").split("\n");
    if (!part.startsWith("diff --git ")) return linesView(lines);
    const isOpen = lines.length <= room;
    if (isOpen) room -= lines.length;
    return fileView(lines, isOpen);
  });
  return element("div", "diff", leftOut && textElement("p", "left-out wary", leftOut), ...files);
}

function fileView([first, ...rest], isOpen) {
  const start = rest.findIndex((line) => HUNK.test(line));
  const [header, hunks] = start < 0 ? [rest, []] : [rest.slice(0, start), rest.slice(start)];
  const has = (pattern) => header.find((line) => pattern.test(line));
  const count = (mark) => hunks.filter((line) => line[0] === mark).length;
  // Unless the file was renamed, the first line has its name twice.
  const names = first.slice("diff --git ".length);
  const path = has(/^rename to /)?.slice("rename to ".length) ?? names.slice((names.length + 1) / 2).replace(/^("?)b\//, "$1");
  const how = has(/^(new file|--- \/dev\/null)/) ? "new" : has(/^(deleted file|\+\+\+ \/dev\/null)/) ? "deleted" : has(/^rename /) && "renamed";
  const size = rest.at(-1)?.startsWith("[...") ? badge("cut short", "wary") : sizeView(count("+"), count("-"));
  const summary = element("summary", "", pathView(path), how && badge(how), size);
  const body = linesView([...header.filter((line) => !UNSHOWN_HEADER.test(line)), ...hunks]);
  return keyed(path, Object.assign(element("details", "file", summary, body), { open: isOpen }));
}

function sizeView(added, removed) {
  return element("span", "size", added && span(`+${grouped(added)}`, "good"), removed && span(`−${grouped(removed)}`, "bad"));
}

function linesView(lines) {
  const view = element("pre", "");
  let [old, now] = [0, 0];
  for (const line of lines) {
    const hunk = HUNK.exec(line);
    if (hunk) [old, now] = [Number(hunk[1]), Number(hunk[2])];
    const kind = { "+": "good", "-": "bad", " ": "same" }[line[0]] ?? "quiet";
    const shown = view.appendChild(span(`${line}\n`, kind));
    if (kind === "bad" || kind === "same") shown.dataset.line = old++;
    if (kind === "good" || kind === "same") shown.dataset.line = now++;
  }
  return view;
}
