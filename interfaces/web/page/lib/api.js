// Calls to the API, under the session's token.

const KEY = "waymoot-session";

export const hasSession = () => localStorage.getItem(KEY) !== null;

export async function signIn(code) {
  localStorage.setItem(KEY, (await call("POST", "session", { body: { code } })).token);
}

export async function signOut() {
  await send("DELETE", "session").catch(() => {}); // if the server is down, this browser still forgets the token
  endSession();
}

function endSession() {
  localStorage.removeItem(KEY);
  announce();
}

const announce = () => dispatchEvent(new Event("sessionchange"));

// Tabs share the token, so each follows a change of it. Otherwise it would show the old account but write as the new.
addEventListener("storage", ({ key }) => key === KEY && announce());

export const get = (path, query) => call("GET", path, { query });

export async function call(method, path, options) {
  return (await send(method, path, options)).json();
}

async function send(method, path, { query = {}, body, headers, signal } = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value ?? []].flat().map((item) => [name, item]));
  const response = await fetch(`api/${path}?${new URLSearchParams(pairs)}`, {
    method,
    signal,
    body: body && JSON.stringify(body),
    headers: { Authorization: `Bearer ${localStorage.getItem(KEY)}`, "Content-Type": "application/json", ...headers },
  }).catch(() => {
    throw new Error("the web server does not answer; see whether `waymoot up` is still running");
  });
  if (response.ok) return response;
  if (response.status === 401 && !body?.code) endSession();
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `the server answered with status ${response.status}`);
}

/** Follow the message log until `signal` aborts. EventSource cannot send a token, so this reads the stream itself. */
export async function followLog(signal, onLines, onConnected) {
  let last;
  while (!signal.aborted) {
    try {
      const response = await send("GET", "log", { signal, headers: last && { "Last-Event-ID": last } });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      onConnected(true);
      let rest = "";
      for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
        const lines = (rest + chunk.value).split("\n");
        rest = lines.pop();
        const values = (name) => lines.filter((line) => line.startsWith(name)).map((line) => line.slice(name.length));
        last = values("id: ").at(-1) ?? last;
        onLines(values("data: ").map((text) => JSON.parse(text)));
      }
    } catch {
      onConnected(false);
    }
    await pause(2000);
  }
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
