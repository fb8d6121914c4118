// What the parts of the page share. Users' text reaches the page only as text nodes.

import { withLabels } from "./labels.js";

// Long enough to see that a button was pressed, and to swallow a double click.
const BUSY_MILLISECONDS = 600;
const WELCOME = "Give it a graph, and watch the best cost and the proven bound meet.";

export const element = (id) => document.getElementById(id);
export const pause = (milliseconds) => new Promise((later) => setTimeout(later, milliseconds));

export function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function say(id, text) {
  const target = element(id);
  // Rewriting the same text would drop the reader's selection.
  if (target.textContent !== (text ?? "")) target.textContent = text ?? "";
  target.hidden = !text;
}

// Errors are fixed to the window, so that they are in sight wherever the page has scrolled to.
export function complain(error) {
  if (error?.name === "AbortError") return;
  element("alert").hidden = !error;
  say("alert-text", error && withLabels(error.question ?? error.message));
}

export function onPress(button, action) {
  button.addEventListener("click", async (event) => {
    event.preventDefault();
    if (button.ariaDisabled || event.detail > 1) return;
    button.ariaDisabled = "true";
    complain(null);
    await Promise.all([action().catch(complain), pause(BUSY_MILLISECONDS)]);
    button.ariaDisabled = null;
  });
}

export function showPanel(id) {
  for (const panel of element("view").children) panel.hidden = panel.id !== id;
}

export function notice(text = WELCOME) {
  showPanel("notice");
  say("notice-text", text);
}

let current = new AbortController();

// Takes down what is on show. The signal ends whatever would put something else there.
export function clearView(text) {
  current.abort();
  current = new AbortController();
  notice(text);
  return current.signal;
}

export function leaveJob(text) {
  if (location.hash) history.pushState(null, "", location.pathname);
  return clearView(text);
}

export function bringIntoSight(id) {
  const { top } = element(id).getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) element(id).scrollIntoView();
}

export const figure = (value, digits = 12) =>
  value.toLocaleString("en", { maximumSignificantDigits: Number.isInteger(value) ? 16 : digits });

export function percentage(gap) {
  if (gap === null) return "undefined";
  return gap && gap < 1e-6 ? "<0.0001%" : `${figure(100 * gap, 3)}%`;
}

export const duration = (seconds) => seconds.toFixed(seconds < 1 ? 2 : 1);

export const date = (created) =>
  new Date(created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const stateOf = (job) => (job.state === "done" ? job.progress.status : job.state);

export const badge = (word, target = make("span")) =>
  Object.assign(target, { textContent: word, className: `badge ${word}` });

// Figures by their titles. Those without a value are left out.
export function showFigures(id, figures) {
  const given = Object.entries(figures).filter(([, value]) => value);
  const pair = ([title, value]) => make("div", {}, make("dt", {}, title), make("dd", {}, value));
  element(id).replaceChildren(...given.map(pair));
}
