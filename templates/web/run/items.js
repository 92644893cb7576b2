// A quest's items, and how many have each standing.

const ITEMS_AT_A_TIME = 100;
/** Item N takes turn N. */
const items = [];
let wantedStanding = "all";
let itemLimit = ITEMS_AT_A_TIME;

function noteItems(row) {
  for (const id of row.ids ?? []) items.push({ id, turn: items.length + 1, standing: "TODO" });
  for (const [turn, change] of Object.entries(row.changed ?? {})) Object.assign(items[turn - 1], change);
  const item = row.standing && items[row.turn - 1];
  if (item) Object.assign(item, { standing: row.standing }, row.verdict && { last: row });
}

function showItems() {
  byId("items-card").hidden = !run.items;
  if (!run.items) return;
  const counts = [["all", items.length], ...Object.entries(run.items)].filter(([, count]) => count);
  if (!run.items[wantedStanding]) wantedStanding = "all";
  const choices = counts.map(([name, count]) => [name, `${grouped(count)} ${name === "all" ? "in all" : name}`]);
  showChoices("standings", choices, wantedStanding, (name) => {
    [wantedStanding, itemLimit] = [name, ITEMS_AT_A_TIME];
    showItems();
  });
  const wanted = items.filter(({ standing }) => [standing, "all"].includes(wantedStanding));
  const rest = wanted.length - itemLimit;
  const showMore = () => {
    itemLimit += ITEMS_AT_A_TIME;
    showItems();
  };
  const more = rest > 0 && keyedButton("more", "paging", showMore, span(`${grouped(rest)} more`));
  refill(byId("items"), [...wanted.slice(0, itemLimit).map(itemView), more]);
}

function itemView({ id, standing, last }) {
  const parts = [textElement("b", "", id), span(last?.cause ?? last?.text ?? "", "text"), badge(standing)];
  return last ? keyedButton(last.seq, "item", () => choose(last.seq), ...parts) : element("p", "item", ...parts);
}
