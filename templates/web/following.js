// Asking the server for what is new.

const POLL_MS = 1000;
const PRESS_MS = 50;

const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

/** Null if nothing has changed. */
async function ask(url) {
  const response = await fetch(url).catch(() => {
    throw new Error("The server does not answer. Is `turning web` still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.status === 204 ? null : response.json();
}

/** News may move what is under the pointer, so it waits until the click is over. */
async function untilReleased() {
  while (document.body.matches(":active")) await sleep(PRESS_MS);
}

/** Asks for ever, while the tab is in view. `take` returns true if it wants more at once. */
async function follow(nextUrl, take) {
  let wantsMore = true;
  for (;;) {
    if (wantsMore || !document.hidden) {
      try {
        const news = await ask(nextUrl());
        await untilReleased();
        setText("trouble", "");
        wantsMore = news && take(news);
      } catch (error) {
        wantsMore = false;
        setText("trouble", error.message);
      }
    }
    if (!wantsMore) await sleep(POLL_MS);
  }
}
