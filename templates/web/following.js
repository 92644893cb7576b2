// Asking the server for what is new.

const POLL_MS = 1000;

/** Null if nothing has changed. */
async function ask(url) {
  const response = await fetch(url).catch(() => {
    throw new Error("The server does not answer. Is `turning web` still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.status === 204 ? null : response.json();
}

/** Asks for ever, while the tab is in view. `take` returns true if it wants more at once. */
async function follow(nextUrl, take) {
  let wantsMore = true;
  for (;;) {
    if (wantsMore || !document.hidden) {
      try {
        const news = await ask(nextUrl());
        byId("trouble").textContent = "";
        wantsMore = news && take(news);
      } catch (error) {
        wantsMore = false;
        if (byId("trouble").textContent !== error.message) byId("trouble").textContent = error.message;
      }
    }
    if (!wantsMore) await new Promise((wake) => setTimeout(wake, POLL_MS));
  }
}
