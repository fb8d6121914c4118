// What the parts of the page share. Users' text reaches the page only as textContent.

export const element = (id) => document.getElementById(id);

export function say(id, text) {
  const target = element(id);
  // Rewriting the same text would drop the reader's selection.
  if (target.textContent !== (text ?? "")) target.textContent = text ?? "";
  target.hidden = !text;
}

export const figure = (value, digits = 12) =>
  value.toLocaleString("en", { maximumSignificantDigits: Number.isInteger(value) ? 16 : digits });

export function badge(target, job) {
  const word = job.state === "done" ? job.progress.status : job.state;
  target.textContent = word;
  target.className = `badge ${word}`;
}

// Resolves to the response, or throws the server's one line.
export async function call(path, options = {}) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const headers = { "Content-Type": "application/json" };
    if (token) headers.Authorization = `Bearer ${token}`;
    const response = await fetch(path, { ...options, headers }).catch(() => {
      throw new Error("The server does not answer.");
    });
    if (response.ok) return response;
    if (response.status !== 401) {
      const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
      throw Object.assign(new Error(detail), { status: response.status });
    }
    await askForToken(Boolean(token));
  }
}

export const callForJson = async (path, options) => (await call(path, options)).json();

async function askForToken(refused) {
  const dialog = element("login");
  element("login-error").hidden = !refused;
  if (!dialog.open) dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  sessionStorage.setItem("token", element("token").value.trim());
}
