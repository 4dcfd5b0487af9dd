// Calls to the API, under the session's token.

const KEY = "waymoot-session";
const [PATIENCE_MS, RETRY_MS] = [50_000, 1000];

export const hasSession = () => localStorage.getItem(KEY) !== null;

export async function signIn(code) {
  localStorage.setItem(KEY, (await call("POST", "session", { body: { code } })).token);
}

export async function signOut() {
  const leaving = send("DELETE", "session");
  endSession(); // at once, so that no more calls are made, and also if the server is down
  await leaving.catch(() => {});
}

/** `why` is shown on the form for signing in. */
export function endSession(why) {
  localStorage.removeItem(KEY);
  announce(why);
}

const announce = (detail) => dispatchEvent(new CustomEvent("sessionchange", { detail }));

// Tabs share the token, so each follows a change of it. Otherwise it would show the old account but write as the new.
addEventListener("storage", ({ key }) => (key === KEY || key === null) && announce());

export const get = (path, query) => call("GET", path, { query });

/** A failure is an Error with the `status`, which is 0 if no reply came. Such a call is first sent once more. */
export async function call(method, path, options) {
  const once = async () =>
    (await send(method, path, { signal: AbortSignal.timeout(PATIENCE_MS), ...options })).json().catch(lost);
  return once().catch((error) => (error.status === 0 ? pause(RETRY_MS).then(once) : Promise.reject(error)));
}

function lost() {
  throw Object.assign(new Error("the web server does not answer"), { status: 0 });
}

async function send(method, path, { query = {}, body, headers, signal } = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value ?? []].flat().map((item) => [name, item]));
  const token = localStorage.getItem(KEY);
  const response = await fetch(`api/${path}?${new URLSearchParams(pairs)}`, {
    method,
    signal,
    body: body && JSON.stringify(body),
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json", ...headers },
  }).catch(lost);
  if (response.ok) return response;
  const hasEnded = response.status === 401 && !body?.code && token && token === localStorage.getItem(KEY);
  if (hasEnded) endSession("Your session has ended. Sign in again to go on.");
  const { error } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error ?? "the server failed"), { status: error ? response.status : 503 });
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
