// The answers that come at once: a tree's score, and what a certificate proves.

import { badge, element, figure, say, showFigures, showPanel } from "./common.js";
import { optionsInWords } from "./labels.js";

export function showScore(score, name, options) {
  const shown = (value) => typeof value === "number" && figure(value, 6);
  show(name, options, "scored", "Your tree has each vertex once.", {
    Cost: figure(score.cost),
    "Cost ÷ total weight": shown(score.normalized_cost),
    Revenue: shown(score.revenue),
    "Tree sampling divergence": shown(score.tree_sampling_divergence),
    "Dendrogram purity": shown(score.purity),
  });
}

export function showCheck(verdict, name, options) {
  if (!verdict.valid) return show(name, options, "refused", `It proves nothing: ${verdict.reason}.`, {});
  const proved = verdict.status === "optimal" ? "Its tree is optimal. " : "";
  show(name, options, "valid", `The certificate is valid. ${proved}${boundInWords(verdict)}`, {
    "Its tree's cost": figure(verdict.cost),
    Bound: figure(verdict.bound),
  });
}

export const boundInWords = ({ sense, bound }) =>
  `No tree costs ${sense === "maximize" ? "more" : "less"} than ${figure(bound)}.`;

function show(name, options, word, text, figures) {
  const brief = ([option, value]) => [option, value.name ?? (value.length > 40 ? "as typed" : value)];
  showPanel("verdict");
  say("verdict-name", name);
  badge(word, element("verdict-state"));
  say("verdict-used", optionsInWords(Object.fromEntries(Object.entries(options).map(brief))));
  say("verdict-text", text);
  showFigures("verdict-figures", figures);
}
