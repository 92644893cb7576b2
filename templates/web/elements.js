// Making elements. Text gets into them through textContent alone.

const AGENT_COLOURS = 6;

const byId = (id) => document.getElementById(id);

function textElement(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function element(tag, className, ...children) {
  const parent = Object.assign(document.createElement(tag), { className });
  for (const child of children) if (child) parent.appendChild(child);
  return parent;
}

function counted(number, noun, written = String) {
  return `${written(number)} ${noun}${Number(number) === 1 ? "" : "s"}`;
}

function svgElement(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

/** Replaces the children, and keeps the focus on whichever has the same `data-key`. */
function refill(parent, children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...children.filter(Boolean));
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

function keyedButton(key, className, onclick, ...children) {
  const button = Object.assign(element("button", className, ...children), { type: "button", onclick });
  button.dataset.key = key;
  return button;
}
