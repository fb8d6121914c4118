// The best cost and the bound over time, with the gap shaded between them.

import { figure } from "./common.js";

const HEIGHT = 280;
const MARGIN = { top: 12, right: 72, bottom: 28 };
const DIGIT_WIDTH = 7;

export function drawChart(svg, history, now) {
  const points = [...history, [now.seconds, now.cost, now.bound]];
  const [low, high] = visibleRange(points, now);
  const levels = ticks(low, high);
  const left = 14 + DIGIT_WIDTH * Math.max(...levels.map((level) => figure(level).length));
  const [right, bottom] = [svg.clientWidth - MARGIN.right, HEIGHT - MARGIN.bottom];
  const span = Math.max(now.seconds, 0.1);
  const x = (seconds) => left + ((right - left) * seconds) / span;
  const y = (value) => bottom - ((bottom - MARGIN.top) * (value - low)) / (high - low);
  const steps = (column) =>
    points.flatMap((point, at) =>
      [point, points[at + 1] ?? point].map(([seconds]) => [x(seconds), y(point[column])]),
    );
  const add = (parent, tag, attributes, text = "") => {
    const node = parent.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
    return node;
  };

  svg.replaceChildren();
  svg.setAttribute("height", HEIGHT);
  for (const level of levels) {
    add(svg, "line", { x1: left, x2: right, y1: y(level), y2: y(level), class: "grid" });
    add(svg, "text", { x: left - 8, y: y(level) + 4, "text-anchor": "end" }, figure(level));
  }
  for (const seconds of ticks(0, span)) {
    add(svg, "text", { x: x(seconds), y: HEIGHT - 6, "text-anchor": "middle" }, `${figure(seconds)} s`);
  }
  const clipped = add(svg, "svg", { height: bottom });
  add(clipped, "polygon", { points: [...steps(1), ...steps(2).reverse()].join(" "), class: "gap" });
  add(clipped, "polyline", { points: steps(1).join(" "), class: "cost" });
  add(clipped, "polyline", { points: steps(2).join(" "), class: "bound" });
  const apart = now.cost >= now.bound ? 7 : -7;
  add(svg, "text", { x: right + 8, y: y(now.cost) + 4 - apart, class: "cost" }, "best cost");
  add(svg, "text", { x: right + 8, y: y(now.bound) + 4 + apart, class: "bound" }, "bound");
}

// The first tree and the first bound are far off, and would flatten all that follows.
function visibleRange(points, { cost, bound }) {
  const seen = points.flatMap((point) => point.slice(1));
  const reach = Math.max(1.5 * Math.abs(cost - bound), 0.02 * Math.abs(cost));
  const low = Math.max(Math.min(...seen), Math.min(cost, bound) - reach);
  const high = Math.min(Math.max(...seen), Math.max(cost, bound) + reach);
  const padding = 0.08 * (high - low) || reach || 1;
  return [low - padding, high + padding];
}

function ticks(low, high) {
  const rough = (high - low) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= rough);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, at) => (first + at) * step);
}
