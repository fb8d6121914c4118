// Several jobs side by side.

import { drawChart } from "./chart.js";
import { badge, date, duration, element, figure, make, percentage, showPanel, stateOf } from "./common.js";
import { weightsOf } from "./job.js";
import { optionsInWords, solverOf } from "./labels.js";
import { follow } from "./server.js";

const detail = (name) => ({ result }) => typeof result?.details[name] === "number" && figure(result.details[name]);
const ROWS = {
  Solver: solverOf,
  State: (job) => badge(stateOf(job)),
  Cost: ({ progress }) => progress && figure(progress.cost),
  Bound: ({ progress }) => progress && figure(progress.bound),
  Gap: ({ progress }) => progress && percentage(progress.gap),
  Seconds: ({ progress }) => progress && duration(progress.seconds),
  Nodes: detail("nodes"),
  "Root bound": detail("root_bound"),
  Method: ({ result }) => result?.method,
  Evidence: ({ result }) => result?.evidence,
  Weights: ({ result }) => result && weightsOf(result),
  Options: ({ options, time_limit }) => optionsInWords({ ...options, time_limit }),
  Graph: ({ read }) => read,
  Date: ({ created }) => date(created),
  Error: ({ error }) => error,
};

export const showComparison = (ids, signal) => follow(ids, show, signal);

function show(jobs) {
  showPanel("comparison");
  const heading = (job, at) =>
    make("th", { style: `border-top: 5px solid ${Dendrogram.colour(at)}` }, make("a", { href: `#${job.id}` }, job.name));
  const rows = Object.entries(ROWS)
    .map(([title, cell]) => [title, jobs.map(cell)])
    .filter(([, cells]) => cells.some(Boolean))
    .map(([title, cells]) => make("tr", {}, make("th", {}, title), ...cells.map((cell) => make("td", {}, cell || ""))));
  element("sides").replaceChildren(make("tr", {}, make("td"), ...jobs.map(heading)), ...rows);

  const differ = (values) => new Set(values.filter(Boolean)).size > 1;
  const problems = jobs.map(({ read, options }) => [read, options.vertex_weights, options.require].join());
  element("unlike").hidden = !differ(problems) && !differ(jobs.map(({ result }) => result?.sense));
  drawChart(element("curves"), jobs);
}
