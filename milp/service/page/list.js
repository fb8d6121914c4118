// All jobs, a page at a time, and the choice of those to compare.

import { badge, bringIntoSight, date, duration, element, figure, make, onPress, say, stateOf } from "./common.js";
import { optionsInWords, solverOf } from "./labels.js";
import { get } from "./server.js";

const PAGE = 20;
const REFRESH_MILLISECONDS = 2000;
const ticked = new Set();
let offset = 0;

export function setUpList() {
  const turnTo = (first) => {
    offset = first;
    refreshList();
  };
  element("search").addEventListener("input", () => turnTo(0));
  element("newer").addEventListener("click", () => turnTo(Math.max(0, offset - PAGE)));
  element("older").addEventListener("click", () => turnTo(offset + PAGE));
  element("to-list").addEventListener("click", () => {
    bringIntoSight("list");
    element("search").focus();
  });
  onPress(element("compare"), async () => {
    if (ticked.size < 2) throw new Error("Tick two or more jobs to compare them.");
    location.hash = [...ticked].join();
    bringIntoSight("view");
  });
  setInterval(() => document.hidden || element("login").open || refreshList(), REFRESH_MILLISECONDS);
}

export function untick(id) {
  ticked.delete(id);
  showTicked();
}

const showTicked = () => say("compare", ticked.size ? `Compare ${ticked.size}` : "Compare");
// One more than a page, to learn whether there is another.
const query = () => `${new URLSearchParams({ search: element("search").value, limit: PAGE + 1, offset })}`;

export async function refreshList() {
  const asked = query();
  const jobs = await get(`jobs?${asked}`).catch((error) => say("offline", error.message));
  if (!jobs || asked !== query()) return;
  const shown = jobs.slice(0, PAGE);
  say("offline", "");
  say("shown", shown.length ? `${offset + 1} to ${offset + shown.length}` : "No jobs found.");
  element("newer").disabled = !offset;
  element("older").disabled = jobs.length <= PAGE;
  // Rows stay in place, so that a refresh takes neither the focus nor a click.
  d3.select("#jobs").selectAll("tr").data(shown, (job) => job.id)
    .join((enter) => enter.append(row))
    .attr("aria-current", (job) => location.hash.includes(job.id))
    .each((job, at, rows) => fill(rows[at].cells, job));
}

function row(job) {
  const box = make("input", { type: "checkbox", checked: ticked.has(job.id), ariaLabel: `Compare ${job.name}` });
  box.onchange = () => {
    ticked[box.checked ? "add" : "delete"](job.id);
    showTicked();
  };
  const { solver, model, method, plain, ...others } = job.options;
  const link = make("a", { href: `#${job.id}`, onclick: () => bringIntoSight("view") }, job.name);
  const name = make("div", {}, link, make("small", {}, optionsInWords(others)));
  return make("tr", {}, ...[box, name, solverOf(job), "", "", "", date(job.created)].map((cell) => make("td", {}, cell)));
}

function fill([, , , cost, seconds, state], job) {
  cost.textContent = job.progress ? figure(job.progress.cost) : "";
  seconds.textContent = job.progress ? duration(job.progress.seconds) : "";
  state.replaceChildren(badge(stateOf(job)));
}
