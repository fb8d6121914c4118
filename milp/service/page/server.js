// Calls to the server.

import { element, pause, say } from "./common.js";

const POLL_SECONDS = 0.25;
const RETRY_MILLISECONDS = 1000;

// Resolves to the response. A refusal is thrown with its status, and its question if it has one.
export async function call(path, options = {}) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const headers = { "Content-Type": "application/json" };
    if (token) headers.Authorization = `Bearer ${token}`;
    const response = await fetch(path, { ...options, headers }).catch(() => {
      options.signal?.throwIfAborted();
      throw new Error("The server does not answer.");
    });
    if (response.ok) return response;
    if (response.status !== 401) {
      const refusal = await response.json().catch(() => ({ detail: response.statusText }));
      throw Object.assign(new Error(refusal.detail), refusal, { status: response.status });
    }
    await askForToken(Boolean(token));
  }
}

export const get = async (path, signal) => (await call(path, { signal })).json();

export const post = async (path, body, signal) =>
  (await call(path, { method: "POST", body: JSON.stringify(body), signal })).json();

// The server may be restarting, and its jobs outlive that. Only a refusal is final.
export async function getPatiently(path, signal) {
  for (;;) {
    try {
      const answer = await get(path, signal);
      say("offline", "");
      return answer;
    } catch (error) {
      if (signal?.aborted || error.status < 500) throw error;
      say("offline", `${error.message} Trying again…`);
      await pause(RETRY_MILLISECONDS);
    }
  }
}

export const isActive = ({ state }) => state === "queued" || state === "running";

// Shows the jobs as they go, and resolves to them once all have ended.
export async function follow(ids, show, signal) {
  let jobs = ids.map((id) => ({ id, state: "queued" }));
  for (let wait = 0; jobs.some(isActive); wait = POLL_SECONDS) {
    const path = ({ id }) => `jobs/${encodeURIComponent(id)}?wait=${wait}`;
    jobs = await Promise.all(jobs.map((job) => (isActive(job) ? getPatiently(path(job), signal) : job)));
    signal.throwIfAborted();
    show(jobs);
  }
  return jobs;
}

async function askForToken(refused) {
  const dialog = element("login");
  element("login-error").hidden = !refused;
  if (!dialog.open) dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  sessionStorage.setItem("token", element("token").value.trim());
}
