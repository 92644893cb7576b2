// What the reader has chosen, kept in the address, so that Back, a reload and a link all restore it.
// As in `#12&show=Messages`, where the bare number is an event's.

let address = readAddress();

function readAddress() {
  const pairs = [...new URLSearchParams(location.hash.slice(1))];
  const event = pairs.find(([, value]) => !value)?.[0];
  return { ...Object.fromEntries(pairs.filter(([, value]) => value)), event };
}

function addressWith(changes) {
  address = { ...address, ...changes };
  const { event, ...filters } = address;
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value));
  return `#${[event, String(query)].filter(Boolean).join("&")}`;
}

/** A filter is no step of the history, or Back would have to undo each letter of a search. */
function setFilter(changes) {
  history.replaceState(null, "", addressWith(changes));
}

function goToEvent(seq) {
  if (String(seq) !== address.event) history.pushState(null, "", addressWith({ event: String(seq), against: "" }));
}
