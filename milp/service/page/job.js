// One job: its figures while it runs, and then its picture and downloads.

import { drawChart } from "./chart.js";
import { badge, call, callForJson, element, figure, say } from "./common.js";

const POLL_SECONDS = 0.25;
const RETRY_MILLISECONDS = 1000;
const MAX_NEWICK = 100_000;
const ENDINGS = {
  time_limit: "Stopped at the time limit.",
  interrupted: "Stopped on request.",
  memory_limit: "Stopped for lack of memory.",
};
let following = new AbortController();
let shown = null;

export function setUpJob(changed) {
  const button = (target, action) =>
    target.addEventListener("click", async () => {
      target.disabled = true;
      await action(shown).catch((error) => say("job-error", error.message));
      target.disabled = false;
    });
  button(element("cancel"), ({ id }) => call(`jobs/${id}`, { method: "DELETE" }));
  button(element("remove"), async ({ id, name }) => {
    if (!confirm(`Remove ${name} and its results from the server?`)) return;
    await call(`jobs/${id}?remove=true`, { method: "DELETE" });
    location.hash = "";
    changed();
  });
  element("picture").addEventListener("click", ({ target }) => target.classList.toggle("zoomed"));
  for (const target of document.querySelectorAll("[data-file]")) {
    button(target, (job) => download(job, target.dataset.file));
  }
}

export async function follow(id, ended) {
  following.abort();
  const { signal } = (following = new AbortController());
  element("job").hidden = true;
  element("empty").hidden = Boolean(id);
  for (let wait = 0; id && !signal.aborted; wait = POLL_SECONDS) {
    try {
      const job = await callForJson(`jobs/${encodeURIComponent(id)}?wait=${wait}`, { signal });
      show(job);
      if (isActive(job)) continue;
      ended();
      if (job.result) await showPicture(job, signal);
      return;
    } catch (error) {
      if (error.status === 404) return location.replace("#");
      // The server may be restarting, and the job will outlive that.
      await new Promise((later) => setTimeout(later, RETRY_MILLISECONDS));
    }
  }
}

const isActive = ({ state }) => state === "queued" || state === "running";

function show(job) {
  const { progress, result } = (shown = job);
  element("job").hidden = false;
  say("name", job.name);
  say("read", job.read);
  say("job-error", job.error);
  say("verdict", verdict(job));
  badge(element("state"), job);
  element("cancel").hidden = !isActive(job);
  element("cancel").textContent = progress ? "Stop and keep the tree" : "Cancel";
  element("remove").hidden = isActive(job);
  element("figures").hidden = !progress;
  element("results").hidden = !result;
  // The finished picture has this chart in it.
  element("chart").toggleAttribute("hidden", !progress || Boolean(result));
  if (progress) {
    say("cost", figure(progress.cost));
    say("bound", figure(progress.bound));
    say("gap", progress.gap === null ? "undefined" : `${figure(100 * progress.gap, 3)}%`);
    say("seconds", progress.seconds.toFixed(progress.seconds < 1 ? 2 : 1));
  }
  if (result) {
    element("certificate").hidden = result.evidence !== "checked certificate";
    const { newick } = result;
    say("newick", newick.length <= MAX_NEWICK ? newick : "It is too long to show: download it.");
  } else if (progress) drawChart(element("chart"), job.history, progress);
}

function verdict({ state, progress, result, time_limit }) {
  if (state === "queued") {
    return "Waiting for a worker. After a new installation, they first compile for a minute or so.";
  }
  if (state === "running") return progress ? `Solving for up to ${time_limit} s…` : "Reading…";
  if (!result) return "";
  const beats = result.sense === "maximize" ? "more" : "less";
  const opening = result.status === "optimal" ? "Proved optimal." : ENDINGS[result.stop_reason];
  const claim = `No tree costs ${beats} than ${figure(result.bound)}.`;
  return `${opening ?? ""} ${claim} Evidence: ${result.evidence}. Method: ${result.method}.`;
}

async function showPicture({ id }, signal) {
  const picture = element("picture");
  picture.hidden = true;
  say("drawing", "Drawing the tree…");
  try {
    const blob = await (await call(`jobs/${id}/tree.svg`, { signal })).blob();
    URL.revokeObjectURL(picture.src);
    picture.src = URL.createObjectURL(blob);
    picture.hidden = false;
    say("drawing", "");
  } catch (error) {
    if (!signal.aborted) say("drawing", `No picture: ${error.message}`);
  }
}

// A plain link could not carry the token.
async function download({ id, name }, file) {
  const blob = await (await call(`jobs/${id}/${file}`)).blob();
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = `${name.replace(/\.[a-z]+$/i, "")}.${file === "certificate" ? "cert" : file}`;
  link.click();
  URL.revokeObjectURL(link.href);
}
