// Requests that need the token.

/** It is kept in sessionStorage. A cookie would be sent to every port, and so to an agent's server. */
const TOKEN = "token";

const asSentence = (text) => capitalised(text).replace(/(?<![.?!])$/, ".");

/** A POST if there is a `body`. Throws an error whose message is the cause and what to do. */
async function request(url, body, secret = sessionStorage.getItem(TOKEN)) {
  const headers = { Authorization: `Bearer ${secret}` };
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const answer = await fetch(url, { headers, ...post }).then((response) => response.json()).catch(() => {
    const doubt = body ? " If it had begun on this, `turning status` shows what was done." : "";
    throw new Error(`The server does not answer. Is \`turning web --control\` still running?${doubt}`);
  });
  if (answer.error) throw new Error([answer.error, answer.hint].filter(Boolean).map(asSentence).join("\n"));
  return answer;
}

const controlOf = (path = "") => `/control${location.pathname}${path}`;
