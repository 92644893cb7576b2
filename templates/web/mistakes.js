// Chooses the words for an error, as language/mistakes.py does. The words come from WORDING.

const CURLY_QUOTE = /[“”„‟‘’‚‛«»＂]/;
const UNPRINTABLE = /(?! )[\p{C}\p{Z}]/u;
const WHITE_SPACE = /[ \t\r\n]/;

/** `line` and `column` count from 1, in code points; `offset` counts UTF-16 units from 0. */
class ExpressionError extends Error {
  constructor(text, offset, kind, more = {}) {
    const blanks = { found: found(text, offset), escape: escapeAt(text, offset), ...more };
    const filled = (words) => words.replace(/\{(found|escape|preset|typed)\}/g, (_, name) => blanks[name]);
    super(filled(WORDING[kind].reason));
    const lines = text.slice(0, offset).split("\n");
    this.kind = kind;
    this.hint = filled(WORDING[kind].hint);
    this.offset = offset;
    this.line = lines.length;
    this.column = [...lines.at(-1)].length + 1;
  }
}

/** Each of these names the kind of mistake at `at`. None decides whether there is one. */
const mistakes = {
  insteadOfRoot(text, at) {
    if (at === text.length) return "empty";
    if (/["'`]/.test(text[at]) || CURLY_QUOTE.test(text[at])) return "notTeam";
    return oddCharacter(text, at) ?? "notTeam";
  },

  insteadOfOpening(text, at) {
    return text[at] === ":" ? "spacedColon" : (oddCharacter(text, at) ?? "bareT");
  },

  insteadOfGoal(text, at) {
    if (text.startsWith('\\"', at)) return "backslashBeforeGoal";
    const isLetter = /\p{L}/u.test(characterAt(text, at));
    return oddCharacter(text, at) ?? (isLetter ? "unquotedGoal" : "noGoal");
  },

  insteadOfLabel(text, at) {
    return WHITE_SPACE.test(characterAt(text, at)) ? "spacedColon" : "noLabel";
  },

  insteadOfMember(text, at) {
    const next = text.slice(at, at + 2);
    if (next.startsWith('"')) return "secondGoal";
    if (/^[0-9]/.test(next)) return "secondRounds";
    if (/^[-+.][0-9]/.test(next)) return "badRounds";
    return oddCharacter(text, at) ?? "notMember";
  },

  afterGoal(text, at) {
    const goesOn = text[at - 1] === '"' && at < text.length;
    return oddCharacter(text, at) ?? (goesOn ? "quoteInGoal" : "noCommaAfterGoal");
  },

  afterRounds(text, at) {
    return oddCharacter(text, at) ?? "noCommaAfterRounds";
  },

  afterMember(text, at) {
    if (at === text.length) return "unclosedTeam";
    const spaced = WHITE_SPACE.test(text[at - 1]);
    if (text[at] === ":") return spaced ? "spacedColon" : "labelAfterTeam";
    if (text[at] === "(") return "modelAsTeam";
    const nameHasEnded = spaced || text[at - 1] === ")";
    return oddCharacter(text, at) ?? (nameHasEnded ? "noCommaAfterMember" : "badName");
  },

  afterRoot(text, at) {
    if (text[at] === ":") return "labelAfterTeam";
    return text[at] === ")" ? "extraParenthesis" : "textAfterRoot";
  },

  unclosedGoal(text, opening) {
    return /[“”]/.test(text.slice(opening)) ? "curlyClosedGoal" : "unclosedGoal";
  },

  insideGoal(text, at) {
    if (/[\r\n]/.test(text[at])) return "lineBreakInGoal";
    if (text[at] < " ") return "controlInGoal";
    if (text[at] !== "\\") return "surrogateInGoal";
    return /^\\u[0-9a-fA-F]{4}/.test(text.slice(at, at + 6)) ? "halfPairInGoal" : "badEscape";
  },
};

function oddCharacter(text, at) {
  const character = characterAt(text, at);
  if (CURLY_QUOTE.test(character)) return "curlyQuote";
  if (character === "'") return "singleQuote";
  if (character === "`") return "backtick";
  if (/(?![0-9])[\p{Nd}¹²³⁰⁴-⁹₀-₉①-⑨]/u.test(character)) return "foreignDigit";
  if (UNPRINTABLE.test(character)) return "invisible";
  return character === "#" ? "comment" : null;
}

function found(text, at) {
  if (at === text.length) return "the end";
  if (text[at] === "'") return `"'"`;
  if (text[at] === "\\") return "'\\\\'";
  return /[ -~]/.test(text[at]) ? `'${text[at]}'` : `U+${hexAt(text, at).toUpperCase()}`;
}

/** The \u escape that stands at `at`, or the escape that should. */
function escapeAt(text, at) {
  if (at === text.length) return "";
  if (text[at] === "\\") return text.slice(at, at + 6);
  return text[at] === "\t" ? "\\t" : `\\u${hexAt(text, at)}`;
}

function hexAt(text, at) {
  return text.codePointAt(at).toString(16).padStart(4, "0");
}

function characterAt(text, at) {
  return at < text.length ? String.fromCodePoint(text.codePointAt(at)) : "";
}
