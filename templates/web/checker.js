// Joins the editor, the URL and the views.

const ROWS_AT_A_TIME = 200;
// Screen readers and the browser's history both cope badly with a change at every key.
const TYPING_PAUSE_MS = 300;
// Linux allows one argument 128 KiB.
const LONGEST_ARGUMENT = 100_000;
// Pasted, these would act as keys do, whatever quotes are around them.
const KEYS_OF_A_TERMINAL = /[^\P{Cc}\t\n]/u;

const editor = byId("expression");
const examples = [...document.querySelectorAll("[data-example]")];
let pause;

/** Shows what the editor holds, and returns a summary to be read aloud. */
function check() {
  try {
    return showTeam(interpret(editor.value));
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    return showError(error);
  }
}

function showTeam({ root, expression }) {
  const counts = (written) =>
    `${counted(root.leaves, "agent")}, ${counted(root.turns, "turn", written)}` +
    (root.steps < root.turns ? `, ${counted(root.steps, "step", written)}` : "");
  setValid(true);
  byId("counts").textContent = counts(String);
  byId("plain-words").hidden = !expression;
  byId("expanded").textContent = expression;
  showCommand(editor.value, expression ? "default --goal @FILE" : "@FILE");
  showRows("tree", root.leaves, "agent", (limit) => treeView(root, limit));
  showRows("schedule", root.turns, "turn", (limit) => scheduleView(root, limit));
  return counts(abridged);
}

function showCommand(text, fromFile) {
  const fits = new TextEncoder().encode(text).length <= LONGEST_ARGUMENT && !KEYS_OF_A_TERMINAL.test(text);
  const quoted = `${text.startsWith("-") ? "-- " : ""}'${text.replaceAll("'", "'\\''")}'`;
  byId("command").textContent = `turning run ${fits ? quoted : fromFile}`;
  byId("needs-file").hidden = fits;
  byId("copy").textContent = "Copy";
}

async function copyCommand() {
  // Where a browser keeps the clipboard from the page, the selection can be copied by hand.
  getSelection().selectAllChildren(byId("command"));
  const copied = await navigator.clipboard?.writeText(byId("command").textContent).then(() => true, () => false);
  if (copied) byId("copy").textContent = "Copied";
}

function showRows(id, total, noun, view, limit = ROWS_AT_A_TIME) {
  const rest = total - BigInt(limit);
  const more = byId(`${id}-more`);
  byId(id).replaceChildren(view(limit));
  more.hidden = rest <= 0n;
  more.querySelector("span").textContent = `and ${counted(rest, `more ${noun}`, abridged)}`;
  more.querySelector("button").onclick = () => {
    showRows(id, total, noun, view, limit + ROWS_AT_A_TIME);
    // Reading goes on from the first new row, and the button may be gone.
    const firstNew = byId(id).querySelectorAll(".leaf")[limit].parentElement;
    firstNew.tabIndex = -1;
    firstNew.focus();
  };
}

function showError(error) {
  const place = `Line ${error.line}, column ${error.column}`;
  setValid(false);
  byId("excerpt").replaceChildren(excerptView(editor.value, error.offset));
  byId("reason").textContent = error.message;
  byId("hint").textContent = error.hint;
  byId("place").textContent = place;
  byId("place").onclick = () => {
    editor.setSelectionRange(error.offset, error.offset);
    editor.focus();
  };
  return `${place}: ${error.message}. Hint: ${error.hint}`;
}

function setValid(valid) {
  editor.setAttribute("aria-invalid", !valid);
  editor.setAttribute("aria-describedby", valid ? "counts" : "explanation");
  byId("error").hidden = valid;
  byId("counts").hidden = byId("plan").hidden = byId("start").hidden = !valid;
  byId("plain-words").hidden = true;
}

function edited() {
  const summary = check();
  clearTimeout(pause);
  pause = setTimeout(() => {
    byId("announcement").textContent = summary;
    history.replaceState(null, "", `#${toFragment(editor.value)}`);
  }, TYPING_PAUSE_MS);
}

function readFragment() {
  clearTimeout(pause);
  editor.value = fromFragment(location.hash.slice(1)) || examples[0].dataset.example;
  byId("announcement").textContent = check();
}

for (const button of examples) {
  button.addEventListener("click", () => {
    // A new history entry, so that Back returns to whatever the example replaced.
    history.replaceState(null, "", `#${toFragment(editor.value)}`);
    history.pushState(null, "", `#${toFragment(button.dataset.example)}`);
    readFragment();
  });
}
byId("copy").addEventListener("click", copyCommand);
editor.addEventListener("input", edited);
addEventListener("hashchange", readFragment);
readFragment();
