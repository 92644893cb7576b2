// The difference between two texts, as the hunks of a unified diff.

const CONTEXT_LINES = 3;
/** Past this many pairs of lines, all between the shared ends counts as replaced. */
const MOST_PAIRS = 16_000_000;

function lineDiff(oldText, newText) {
  const edits = markedLines(...[oldText, newText].map((text) => (text ? text.split("\n") : [])));
  const isShown = (index) => edits.slice(Math.max(index - CONTEXT_LINES, 0), index + CONTEXT_LINES + 1).some((line) => line[0] !== " ");
  const hunks = [];
  let [old, now, hunk] = [1, 1, null];
  edits.forEach((line, index) => {
    if (!isShown(index)) hunk = null;
    else if (hunk) hunk.lines.push(line);
    else hunks.push((hunk = { old, now, lines: [line] }));
    if (line[0] !== "+") old += 1;
    if (line[0] !== "-") now += 1;
  });
  const without = (mark, lines) => lines.filter((line) => line[0] !== mark).length;
  return hunks.flatMap(({ old, now, lines }) => [`@@ -${old},${without("+", lines)} +${now},${without("-", lines)} @@`, ...lines]).join("\n");
}

/** Every line of both, behind a space, a minus or a plus. */
function markedLines(old, now) {
  const shortest = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === now[head]) head += 1;
  while (head + tail < shortest && old.at(-1 - tail) === now.at(-1 - tail)) tail += 1;
  const [a, b] = [old, now].map((lines) => lines.slice(head, lines.length - tail));
  const marked = (mark, lines) => lines.map((line) => mark + line);
  const middle = a.length * b.length > MOST_PAIRS ? [...marked("-", a), ...marked("+", b)] : fewestEdits(a, b);
  return [...marked(" ", old.slice(0, head)), ...middle, ...marked(" ", old.slice(old.length - tail))];
}

function fewestEdits(a, b) {
  // shared[i][j] is the length of the longest common subsequence of a from i and b from j.
  const shared = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      shared[i][j] = a[i] === b[j] ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
    }
  }
  const edits = [];
  for (let [i, j] = [0, 0]; i < a.length || j < b.length; ) {
    const isRemoved = j === b.length || (i < a.length && shared[i + 1][j] >= shared[i][j + 1]);
    const mark = a[i] === b[j] ? " " : isRemoved ? "-" : "+";
    edits.push(mark + (mark === "+" ? b[j] : a[i]));
    if (mark !== "+") i += 1;
    if (mark !== "-") j += 1;
  }
  return edits;
}
