// Text to tree. It follows language/parser.py method for method, and tests hold the two together.

const SPACE = /[ \t\r\n]*/y;
const DIGITS = /[0-9]+/y;
const MODEL = /[A-Za-z_][A-Za-z0-9_.@+/-]*/y;
const LABEL = /[A-Za-z0-9_][A-Za-z0-9_.-]*/y;
const KINDS = new Map(
  Object.entries({ team: "team", p: "parallel", parallel: "parallel", best: "best" }),
);
const AFTER_KEYWORD = new RegExp(`(?::${LABEL.source})?\\(`, "y");
const REST_OF_WORD = /[A-Za-z_.@+/-]/y;
const BLANK = /^[\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]*$/;
const LONE_SURROGATES = /\p{Surrogate}/gu;
const GOAL_PIECE = new RegExp(
  [
    /[^"\\\x00-\x1f\ud800-\udfff]+/,
    /[\ud800-\udbff][\udc00-\udfff]/,
    /\\["\\/bfnrt]/,
    /\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}/,
    /\\u(?![dD][89a-fA-F])[0-9a-fA-F]{4}/,
  ]
    .map((piece) => piece.source)
    .join("|"),
  "y",
);
const END_OF_GOAL = new RegExp(`"${SPACE.source}[,)]`, "y");
const BEFORE_INNER_GOAL = new RegExp(
  `[,(]${SPACE.source}(?:t|${[...KINDS.keys()].join("|")})(?::${LABEL.source})?${SPACE.source}\\(${SPACE.source}$`,
);
const TOO_MANY_TURNS = 10n ** BigInt(LIMITS.turnDigits);

/** The root team, or an ExpressionError. Its counts are BigInts. */
function parse(text) {
  return new Parser(text).expression();
}

/** Whether no quote follows, or the next is the one that opens an inner team's goal. */
function isUnclosed(afterOpening) {
  const [goal, rest] = afterOpening.replace(/\\./gs, "_").split('"', 2);
  return rest === undefined || BEFORE_INNER_GOAL.test(goal);
}

class Parser {
  #text;
  #at = 0;
  #leaves = 0;

  constructor(text) {
    this.#text = text;
  }

  expression() {
    const bytes = new TextEncoder().encode(this.#text.replace(LONE_SURROGATES, "?"));
    if (bytes.length > LIMITS.bytes) throw this.#error("tooLong", 0);
    this.#match(SPACE);
    const start = this.#at;
    const kind = this.#kindOpenedBy(this.#match(MODEL));
    if (!kind) throw this.#diagnosed(mistakes.insteadOfRoot, start);
    if (kind !== "team") throw this.#error("groupAsRoot", start);
    const root = this.#team(kind, "root", start, 1);
    this.#match(SPACE);
    if (this.#at < this.#text.length) throw this.#diagnosed(mistakes.afterRoot);
    return root;
  }

  #kindOpenedBy(word) {
    if (word === "t") return "team";
    AFTER_KEYWORD.lastIndex = this.#at;
    return AFTER_KEYWORD.test(this.#text) ? KINDS.get(word) : undefined;
  }

  #team(kind, address, start, depth) {
    const label = this.#label();
    if (!this.#punctuation("(")) throw this.#diagnosed(mistakes.insteadOfOpening);
    if (depth > LIMITS.depth) throw this.#error("tooDeep", start);
    const goal = this.#goal();
    if (goal === null && depth === 1) throw this.#diagnosed(mistakes.insteadOfGoal);
    const isGroup = kind !== "team";
    if (isGroup && /[0-9]/.test(this.#text.charAt(this.#at))) throw this.#error("roundsInGroup");
    const rounds = this.#rounds(start);
    const members = isGroup && this.#sees(")") ? [] : this.#members(address, depth);
    if (isGroup && members.length < 2) throw this.#error("smallGroup", start);
    const total = (field) => members.reduce((sum, member) => sum + member[field], 0n);
    const turns = rounds * total("turns");
    if (turns >= TOO_MANY_TURNS) throw this.#error("tooManyTurns", start);
    const longest = members.reduce((most, { steps }) => (steps > most ? steps : most), 0n);
    const steps = isGroup ? longest : rounds * total("steps");
    return { kind, address, label, goal, rounds, members, leaves: total("leaves"), turns, steps };
  }

  #goal() {
    const opening = this.#at;
    if (!this.#take('"')) return null;
    while (this.#match(GOAL_PIECE));
    END_OF_GOAL.lastIndex = this.#at;
    if (!END_OF_GOAL.test(this.#text) && isUnclosed(this.#text.slice(opening + 1))) {
      throw this.#diagnosed(mistakes.unclosedGoal, opening);
    }
    if (!this.#take('"')) throw this.#diagnosed(mistakes.insideGoal);
    const goal = JSON.parse(this.#text.slice(opening, this.#at));
    if (BLANK.test(goal)) throw this.#error("blankGoal", opening);
    this.#comma(mistakes.afterGoal);
    return goal;
  }

  #rounds(teamStart) {
    const start = this.#at;
    const digits = this.#match(DIGITS);
    if (!digits) return 1n;
    if (this.#match(REST_OF_WORD)) throw this.#error("badRounds", start);
    const significant = digits.replace(/^0+/, "");
    if (!significant) throw this.#error("zeroRounds", start);
    if (significant.length > LIMITS.turnDigits) throw this.#error("tooManyTurns", teamStart);
    this.#comma(mistakes.afterRounds);
    return BigInt(significant);
  }

  #comma(diagnose) {
    if (!this.#punctuation(",") && !this.#sees(")")) throw this.#diagnosed(diagnose);
  }

  #members(address, depth) {
    if (this.#sees(")")) throw this.#error("noMembers");
    const members = [];
    for (;;) {
      const position = String(members.length + 1).padStart(2, "0");
      members.push(this.#member(`${address}/${position}`, depth));
      if (this.#punctuation(")")) return members;
      const comma = this.#at;
      if (!this.#punctuation(",")) throw this.#diagnosed(mistakes.afterMember);
      if (this.#sees(")")) throw this.#error("trailingComma", comma);
    }
  }

  #member(address, depth) {
    const start = this.#at;
    const model = this.#match(MODEL);
    if (!model) throw this.#diagnosed(mistakes.insteadOfMember);
    const kind = this.#kindOpenedBy(model);
    if (kind) return this.#team(kind, address, start, depth + 1);
    const ordinal = ++this.#leaves;
    if (ordinal > LIMITS.leaves) throw this.#error("tooWide", start);
    const label = this.#label();
    return { kind: "leaf", address, model, label, ordinal, leaves: 1n, turns: 1n, steps: 1n };
  }

  #label() {
    if (!this.#take(":")) return null;
    const label = this.#match(LABEL);
    if (!label) throw this.#diagnosed(mistakes.insteadOfLabel);
    if (this.#sees(":")) throw this.#error("secondSuffix");
    return label;
  }

  #punctuation(character) {
    this.#match(SPACE);
    const taken = this.#take(character);
    this.#match(SPACE);
    return taken;
  }

  #sees(character) {
    return this.#text[this.#at] === character;
  }

  #take(character) {
    const seen = this.#sees(character);
    if (seen) this.#at += 1;
    return seen;
  }

  #match(pattern) {
    pattern.lastIndex = this.#at;
    const matched = pattern.exec(this.#text)?.[0] ?? "";
    this.#at += matched.length;
    return matched;
  }

  #diagnosed(diagnose, at = this.#at) {
    return this.#error(diagnose(this.#text, at), at);
  }

  #error(kind, at = this.#at) {
    return new ExpressionError(this.#text, at, kind);
  }
}
