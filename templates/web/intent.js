// What typed text stands for, as language/intent.py and language/presets.py decide it.

// Python's \s and \w, which are not JavaScript's.
const SPACES = String.raw`\t-\r\x1c-\x1f\x85\p{Z}`;
const LETTERS = String.raw`\p{L}\p{N}`;
const PREAMBLE = new RegExp(String.raw`^(?:#[^\n]*\n|[${SPACES}\ufeff\u200b"'\x60“‘]+)*`, "u");
const TEAM_OPENING = new RegExp(
  String.raw`^(?:t(?:[${SPACES}]*:(?:[${SPACES}]*[^${SPACES}(]+)?)?[${SPACES}]*[(\[{（"“]|team(?::[^${SPACES}(]*)?\()`,
  "iu",
);
const OTHER_OPENING = new RegExp(
  String.raw`^[${LETTERS}_:.\-]*(?:[${SPACES}]*(?=\([${SPACES}]*["'“‘])|(?=\())`,
  "u",
);
const STRING_OR_MARK = /"(?:[^"\\]+|\\[^\n]?)*"?|[(),]/g;
const LETTER = new RegExp(`[${LETTERS}]`, "u");
const CLOSE_ENOUGH = 0.6;

/** The team, and its expression if the text is plain words. Throws an ExpressionError. */
function interpret(text) {
  if (looksLikeCall(text) || BLANK.test(text)) return { root: parse(text) };
  if (text === "-" || text.startsWith("@")) throw new ExpressionError(text, 0, "file");
  const preset = text.trim().includes(" ") ? null : nearestPreset(text);
  if (preset === text) throw new ExpressionError(text, 0, "presetWithoutGoal", { preset });
  if (preset) throw new ExpressionError(text, 0, "misspeltPreset", { preset, typed: text.replaceAll("\n", "\\n") });
  const goal = JSON.stringify(clipped(text.trim().replace(/\s+/g, " "), LONGEST_GOAL));
  const expression = PRESETS.default.replace('"GOAL"', () => goal);
  return { root: { ...parse(PRESETS.default), goal: text }, expression };
}

function looksLikeCall(typed) {
  const text = typed.replace(PREAMBLE, "");
  if (TEAM_OPENING.test(text)) return true;
  const opening = OTHER_OPENING.exec(text);
  return opening !== null && isOnlyArguments(text.slice(opening[0].length));
}

function isOnlyArguments(text) {
  let depth = 0;
  let several = false;
  for (const { 0: token, index } of text.matchAll(STRING_OR_MARK)) {
    several ||= token === ",";
    depth += (token === "(") - (token === ")");
    if (depth === 0) return several && !LETTER.test(text.slice(index + token.length));
  }
  return several;
}

/** As Python's difflib.get_close_matches chooses it. */
function nearestPreset(typed) {
  const word = [...typed.slice(0, 100).toLowerCase()];
  const likeness = (name) => (2 * inCommon([...name], word)) / (name.length + word.length);
  const close = Object.keys(PRESETS).filter((name) => likeness(name) >= CLOSE_ENOUGH);
  return close.sort((a, b) => likeness(a) - likeness(b)).at(-1);
}

/** The length of their longest shared stretch, and so on for what lies on either side of it. */
function inCommon(a, b) {
  let [i, j, size] = [0, 0, 0];
  for (const x of a.keys()) {
    for (const y of b.keys()) {
      let length = 0;
      while (x + length < a.length && a[x + length] === b[y + length]) length += 1;
      if (length > size) [i, j, size] = [x, y, length];
    }
  }
  return size && size + inCommon(a.slice(0, i), b.slice(0, j)) + inCommon(a.slice(i + size), b.slice(j + size));
}
