// Each job's best cost and bound over time, with the gap shaded between them.

import { figure } from "./common.js";

const HEIGHT = 240;
const MARGIN = { top: 24, right: 24, bottom: 24 };
const DIGIT_WIDTH = 7;
// Time is on a logarithmic scale, since one solver may take a thousand times as long as another.
const FIRST_SECONDS = 0.01;

export function drawChart(node, jobs) {
  const svg = d3.select(node).attr("height", HEIGHT);
  svg.selectChildren().remove();
  const runs = jobs.flatMap(({ history, progress: now }, at) =>
    now ? [{ now, points: [...history, [now.seconds, now.cost, now.bound]], colour: Dendrogram.colour(at) }] : [],
  );
  if (!runs.length) return;

  const bottom = HEIGHT - MARGIN.bottom;
  const y = d3.scaleLinear(d3.extent(runs.flatMap(visibleRange)), [bottom, MARGIN.top]);
  const left = 14 + DIGIT_WIDTH * d3.max(y.ticks(5), (level) => figure(level).length);
  const [right, last] = [node.clientWidth - MARGIN.right, d3.max(runs, ({ now }) => now.seconds)];
  const x = d3.scaleLog([FIRST_SECONDS, Math.max(1.2 * last, 10 * FIRST_SECONDS)], [left, right]).clamp(true);
  const decades = x.ticks().filter((seconds) => Number.isInteger(Math.log10(seconds)));
  svg.append("g").attr("transform", `translate(${left},0)`)
    .call(d3.axisLeft(y).ticks(5).tickFormat((level) => figure(level)).tickSize(left - right));
  svg.append("g").attr("transform", `translate(0,${bottom})`)
    .call(d3.axisBottom(x).tickValues(decades).tickFormat((seconds) => `${seconds} s`));
  svg.append("text").attr("x", left).attr("y", 12).text("Solid: the best cost. Dashed: the bound.");

  const clipped = svg.append("svg").attr("y", MARGIN.top).attr("height", bottom - MARGIN.top)
    .append("g").attr("transform", `translate(0,${-MARGIN.top})`);
  for (const { now, points, colour } of runs) {
    const steps = (column) =>
      points.flatMap((point, at) => [point, points[at + 1] ?? point].map(([seconds]) => [x(seconds), y(point[column])]));
    const run = clipped.append("g").attr("color", colour);
    run.append("polygon").attr("points", [...steps(1), ...steps(2).reverse()]);
    run.append("polyline").attr("points", steps(1)).attr("class", "cost");
    run.append("polyline").attr("points", steps(2)).attr("class", "bound");
    run.append("circle").attr("cx", x(now.seconds)).attr("cy", y(now.cost)).attr("r", 4);
  }
}

// The first tree and the first bound are far off, and would flatten all that follows.
function visibleRange({ points, now: { cost, bound } }) {
  const [least, most] = d3.extent(points.flatMap((point) => point.slice(1)));
  const reach = Math.max(1.5 * Math.abs(cost - bound), 0.05 * Math.abs(cost));
  const low = Math.max(least, Math.min(cost, bound) - reach);
  const high = Math.min(most, Math.max(cost, bound) + reach);
  const padding = 0.08 * (high - low) || reach || 1;
  return [low - padding, high + padding];
}
