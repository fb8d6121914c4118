// One job: its figures while it runs, and then its tree and downloads.

import { drawChart } from "./chart.js";
import {
  badge, complain, duration, element, figure, leaveJob, make, onPress, percentage, say, showFigures,
  showPanel, stateOf,
} from "./common.js";
import { optionsInWords, withLabels } from "./labels.js";
import { call, follow, get, isActive, post } from "./server.js";
import { boundInWords } from "./verdict.js";

const ENDINGS = {
  proved: "Proved optimal.",
  gap: "Stopped at the gap that you asked for.",
  time_limit: "Stopped at the time limit.",
  interrupted: "Stopped early.",
  memory_limit: "Stopped for lack of memory.",
  solver_failed: "The solver failed.",
};
let shown = null;
let maxTimeLimit;
// The cut that is on show, which the downloads share. Without one, it is the job's own.
let cut = {};
let drawTree;

export function setUpJob({ limits }, removed) {
  maxTimeLimit = limits.max_time_limit;
  onPress(element("cancel"), () => call(`jobs/${shown.id}`, { method: "DELETE" }));
  onPress(element("continue"), async () => {
    const query = new URLSearchParams({ time_limit: element("more-time").value });
    location.hash = (await post(`jobs/${shown.id}/continue?${query}`)).id;
  });
  onPress(element("remove"), async () => {
    if (!confirm(`Remove ${shown.name} and its results from the server?`)) return;
    await call(`jobs/${shown.id}?remove=true`, { method: "DELETE" });
    leaveJob(`${shown.name} has been removed.`);
    removed(shown.id);
  });
  element("heights").addEventListener("change", () => drawTree());
  for (const button of document.querySelectorAll("[data-file]")) {
    onPress(button, () => download(shown, button.dataset.file));
  }
}

export async function showJob(id, signal) {
  const [job] = await follow([id], ([latest]) => show(latest), signal);
  if (!job.result) return;
  cut = {};
  element("heights").value = job.options.heights ?? "size";
  element("more-time").value = Math.min(2 * job.time_limit, maxTimeLimit);
  drawTree = () => showTree(job, signal).catch(complain);
  drawTree();
}

function show(job) {
  const { progress, result } = (shown = job);
  const given = result?.given_cost !== undefined;
  showPanel("job");
  say("name", job.name);
  badge(stateOf(job), element("state"));
  say("read", job.read + (result ? `; the weights were taken as ${weightsOf(result)}` : ""));
  say("used", optionsInWords({ ...job.options, time_limit: job.time_limit }));
  say("job-error", withLabels(job.error ?? result?.details.solver_error ?? ""));
  say("claim", claim(job));
  const stop = `Stop and keep the tree${job.certify ? ", with no certificate" : ""}`;
  say("cancel", !isActive(job) ? "" : progress ? stop : "Cancel");
  showFigures("figures", !progress ? {} : {
    "Best cost": figure(progress.cost),
    Bound: figure(progress.bound),
    Gap: percentage(progress.gap),
    Seconds: duration(progress.seconds),
    "Your tree's cost": given && figure(result.given_cost),
    "Its gap, at most": given && percentage(result.given_gap),
  });
  const certified = result?.evidence === "checked certificate";
  say("no-certificate", job.certify && result && !certified
    ? "There is no certificate, because the job was stopped before its proof was checked. Give it more time to get one."
    : "");
  element("certificate").hidden = !certified;
  element("log").hidden = result?.details.assisted === undefined;
  element("remove").hidden = isActive(job);
  element("more").hidden = !result || (result.status === "optimal" && certified === job.certify);
  element("results").hidden = !result;
  element("chart").toggleAttribute("hidden", !progress);
  if (progress) drawChart(element("chart"), [job]);
}

export const weightsOf = ({ weights, sense }) =>
  weights ?? (sense === "maximize" ? "distances" : "similarities");

function claim({ state, progress, result, time_limit }) {
  if (state === "queued") {
    return "Waiting for a worker. After a new installation, they first compile for a minute or so.";
  }
  if (state === "running") return progress ? `Solving for up to ${time_limit} s…` : "Reading…";
  if (!result) return "";
  const { stop_reason, evidence, method } = result;
  return `${ENDINGS[stop_reason] ?? ""} ${boundInWords(result)} Evidence: ${evidence}. Method: ${method}.`;
}

const treeQuery = (chosen = cut) => new URLSearchParams({ heights: element("heights").value, ...chosen });

async function showTree({ id }, signal) {
  const fetchTree = async (chosen) => {
    const tree = await get(`jobs/${id}/tree.json?${treeQuery(chosen)}`, signal);
    return { ...tree, labels: tree.clusters && tree.names.map((name) => tree.clusters[name]) };
  };
  const container = make("div", { className: "note" }, "Drawing the tree…");
  element("tree").replaceChildren(container);
  const heights = element("heights").value;
  const tree = await fetchTree(cut).finally(() => container.replaceChildren());
  let asked;
  treeView(container, { ...tree, heights }, async (clusters) => {
    const chosen = (asked = { clusters: clusters || "none" });
    const { labels } = await fetchTree(chosen);
    if (chosen === asked) cut = chosen;
    return labels;
  });
}

// A plain link could not carry the token.
async function download({ id, name }, file) {
  const query = file.startsWith("tree.") ? `?${treeQuery()}` : "";
  const blob = await (await call(`jobs/${id}/${file}${query}`)).blob();
  const stem = name.replace(/\.[a-z]+$/i, "");
  const link = make("a", { href: URL.createObjectURL(blob) });
  link.download = `${stem}.${file === "certificate" ? "cert" : file}`;
  link.click();
  URL.revokeObjectURL(link.href);
}
