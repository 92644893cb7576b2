// Making elements. Text gets into them through textContent alone.

const AGENT_COLOURS = 6;

const byId = (id) => document.getElementById(id);
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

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

function keyed(key, made) {
  made.dataset.key = key;
  return made;
}

function link(href, className, ...children) {
  return Object.assign(element("a", className, ...children), { href });
}

/**
 * Makes the children of `parent` like `children`, but keeps each old one that has a counterpart.
 * Replacing it would lose a click in progress, the focus, a selection and what is folded.
 */
function refill(parent, children) {
  const kindOf = (node) => `${node.nodeName} ${node.dataset?.key}`;
  const old = Map.groupBy([...parent.childNodes].reverse(), kindOf);
  const wanted = children.filter(Boolean).map((fresh) => {
    const kept = old.get(kindOf(fresh))?.pop();
    return kept ? update(kept, fresh) : fresh;
  });
  for (const unused of [...old.values()].flat()) unused.remove();
  let next = parent.firstChild;
  for (const child of wanted) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}

function update(kept, fresh) {
  if (kept.nodeValue !== fresh.nodeValue) kept.nodeValue = fresh.nodeValue;
  if (kept.nodeType !== Node.ELEMENT_NODE) return kept;
  for (const name of new Set([...kept.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === kept.getAttribute(name)) continue;
    if (value === null) kept.removeAttribute(name);
    else kept.setAttribute(name, value);
  }
  kept.onclick = fresh.onclick;
  refill(kept, [...fresh.childNodes]);
  return kept;
}

function setText(id, text) {
  refill(byId(id), [text && document.createTextNode(text)]);
}

function keyedButton(key, className, onclick, ...children) {
  return keyed(key, Object.assign(element("button", className, ...children), { type: "button", onclick }));
}
