// Trades the address's ticket for the token, and goes on to the run or to the list of runs.

async function enter() {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket") ?? "";
  const name = new URLSearchParams(location.search).get("run");
  try {
    const { token } = await request("/control/token", {}, encodeURIComponent(ticket));
    sessionStorage.setItem(TOKEN, token);
    location.replace(name ? `/runs/${encodeURIComponent(name)}` : "/");
  } catch (error) {
    setText("refusal", error.message);
  }
}

// A newer address differs only in its fragment, so pasting it here loads no page.
addEventListener("hashchange", enter);
enter();
