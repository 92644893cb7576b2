// An expression as the part of a URL after the '#'.

// Browsers refuse a URL of much more than this.
const LONGEST_FRAGMENT = 1_000_000;

/** Empty if the text is too long for a URL. */
function toFragment(text) {
  // Chat programs and Markdown would end a link at some of what encodeURIComponent lets through.
  const encoded = encodeURIComponent(text.replace(LONE_SURROGATES, "\ufffd")).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return encoded.length > LONGEST_FRAGMENT ? "" : encoded;
}

/** Never fails: a stray % stays as it is, and bytes that are not UTF-8 become U+FFFD. */
function fromFragment(fragment) {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return fragment.replace(/(?:%[0-9a-f]{2})+/gi, (escapes) =>
    decoder.decode(Uint8Array.from(escapes.slice(1).split("%"), (hex) => parseInt(hex, 16))),
  );
}
