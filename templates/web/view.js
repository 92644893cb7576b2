// Trees, schedules and errors as elements. Text gets into them through textContent alone.

const LONGEST_NAME = 60;
const LONGEST_GOAL = 300;
const LONGEST_NUMBER = 24;
const EXCERPT_REACH = 120;
const KEYWORDS = { team: "t", parallel: "p", best: "best" };
const GROUP_NOTES = { parallel: "at once, then merged", best: "at once, and one is kept" };

/** For numbers that may be repeated on hundreds of rows. */
function abridged(number) {
  const digits = String(number);
  if (digits.length <= LONGEST_NUMBER) return digits;
  return `${digits.slice(0, 6)}… (${digits.length} digits)`;
}

function clipped(text, longest) {
  if (text.length <= longest) return text;
  return `${text.slice(0, longest).replace(LONE_SURROGATES, "")}…`;
}

function nameView(node) {
  const name = element(
    "span",
    `name ${node.kind === "leaf" ? "leaf" : "team"}`,
    textElement("b", "", clipped(node.model ?? KEYWORDS[node.kind], LONGEST_NAME)),
    node.label && textElement("span", "", `:${clipped(node.label, LONGEST_NAME)}`),
  );
  if (node.kind === "leaf") name.dataset.colour = ((node.ordinal - 1) % AGENT_COLOURS) + 1;
  return name;
}

/** The tree as far as its `limit`th agent. */
function treeView(root, limit) {
  let agentsShown = 0;

  function branch(node) {
    const isTeam = node.kind !== "leaf";
    const note = isTeam && (GROUP_NOTES[node.kind] ?? counted(node.rounds, "round", abridged));
    const row = element(
      "div",
      "row",
      nameView(node),
      isTeam && textElement("span", "rounds", note),
      textElement("span", "address", node.address),
    );
    if (!isTeam) {
      agentsShown += 1;
      return element("li", "", row);
    }
    const goal = node.goal && textElement("p", "goal", clipped(node.goal, LONGEST_GOAL));
    const members = element("ul", "");
    for (const member of node.members) {
      if (agentsShown < limit) members.appendChild(branch(member));
    }
    return element("li", "", row, goal, members);
  }

  return element("ul", "", branch(root));
}

function scheduleView(root, limit) {
  const rounds = element("div", "");
  const ofAll = `of ${abridged(root.rounds)}`;
  const lists = [];
  for (const { turn, step, round, leaf } of firstTurns(root, limit)) {
    if (round > lists.length) {
      lists.push(Object.assign(element("ol", ""), { start: turn }));
      rounds.appendChild(textElement("h3", "", `Round ${round} ${ofAll}`));
      rounds.appendChild(lists.at(-1));
    }
    const number = textElement("span", "turn", turn);
    const address = textElement("span", "address", leaf.address);
    const when = root.steps < root.turns && textElement("span", "rounds", `step ${step}`);
    lists.at(-1).appendChild(element("li", "row", number, nameView(leaf), when, address));
  }
  return rounds;
}

/** The line around `offset`, with the character there marked. */
function excerptView(text, offset) {
  const visible = (part) => part.replaceAll("\t", " ").replace(new RegExp(UNPRINTABLE, "gu"), "�");
  const before = text.slice(Math.max(offset - EXCERPT_REACH, 0), offset).split("\n").at(-1);
  const [culprit = " ", ...after] = text.slice(offset, offset + EXCERPT_REACH).split("\n")[0];
  return element(
    "div",
    "excerpt",
    element("span", "before", textElement("span", "", visible(before))),
    textElement("mark", "", visible(culprit)),
    textElement("span", "after", visible(after.join(""))),
  );
}
