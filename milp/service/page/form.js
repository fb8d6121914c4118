// The form: a task, a graph and its options, and the buttons that send them.

import { bringIntoSight, complain, element, leaveJob, notice, onPress } from "./common.js";
import { addFields, chosen, fields } from "./fields.js";
import { ask, graphName, hasGraph, preview, setUpGraph, useSource, withGraph } from "./graph.js";
import { post } from "./server.js";
import { showCheck, showScore } from "./verdict.js";

const form = element("form");
const SLOW_MILLISECONDS = 1000;
// Files that are no graph, by their ending: the task and the option that they are for.
const OTHER_FILES = { cert: ["check", "certificate"], nwk: ["judge", "tree"], newick: ["judge", "tree"] };

export function setUpForm(info) {
  addFields(info.options);
  setUpGraph(info);
  fields.get("time_limit").node.control.placeholder = Math.min(60, info.limits.max_time_limit);
  watchSources();
  form.addEventListener("input", ({ target }) => {
    showForm();
    if (!fields.get(target.closest("[data-option]")?.dataset.option)?.ofGraph) return;
    // What is on show was for another problem.
    leaveJob();
    preview();
  });
  // Enter in a field presses the first button, which may be another task's.
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.target.tagName !== "INPUT" || event.target.type === "file") return;
    event.preventDefault();
    form.querySelector(".primary:not([hidden])").click();
  });

  const showJob = (job) => (location.hash = job.id);
  sends("solve", "jobs", (options) => options, showJob);
  sends("judge", "jobs", ({ labels, ...options }) => ({ ...needing("tree", options), certify: true }), showJob);
  sends("score", "score", ({ time_limit, ...options }) => needing("tree", options), showScore);
  sends("check", "check", (options) => needing("certificate", options), showCheck);
  showForm();
}

function sends(button, path, pick, show) {
  onPress(element(button), async () => {
    const signal = leaveJob("Working on it…");
    const slow = setTimeout(() => bringIntoSight("view"), SLOW_MILLISECONDS);
    try {
      const options = pick(chosen());
      const body = await withGraph(options);
      show(await post(path, body, signal), graphName(), options);
      bringIntoSight("view");
    } catch (error) {
      signal.throwIfAborted();
      notice();
      for (const fold of form.querySelectorAll("details[data-set]")) fold.open = true;
      if (!error.question) throw error;
      ask(error);
      element("preview").scrollIntoView({ block: "center" });
      element("answers").firstChild?.focus();
    } finally {
      clearTimeout(slow);
    }
  });
}

function needing(name, options) {
  if (!options[name]) throw new Error(`Give the ${name} as well as its graph.`);
  return options;
}

function watchSources() {
  element("file").addEventListener("change", ({ target }) => useFiles([...target.files]));
  for (const id of ["text", "example"]) element(id).addEventListener("input", () => useGraph(id));
  // The whole window takes a drop, since a near miss would make the browser leave the page.
  for (const name of ["dragover", "dragleave", "drop"]) {
    window.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files") || event.target.matches?.(".content input")) return;
      event.preventDefault();
      element("drop").classList.toggle("hovered", name === "dragover");
      if (name === "drop") useFiles([...event.dataTransfer.files]);
    });
  }
}

function useFiles(files) {
  for (const file of files) {
    const ending = file.name.split(".").at(-1).toLowerCase();
    if (!Object.hasOwn(OTHER_FILES, ending)) useGraph("file", file);
    else {
      const [task, option] = OTHER_FILES[ending];
      form.elements.task.value = task;
      fields.get(option).set(file);
      element("file").value = "";
      showForm();
      fields.get(option).node.scrollIntoView({ block: "nearest" });
    }
  }
}

// Options that suited one graph would silently ask the wrong question of the next.
function useGraph(source, file) {
  const options = [...fields.values()].filter(({ node }) => element("options").contains(node));
  const stillTyping = source === "text" && !element("reset").hidden;
  element("reset").hidden = !stillTyping && options.every((field) => field.get() === "");
  for (const field of options) field.set("");
  useSource(source, file);
  complain(null);
  leaveJob();
  showForm();
  preview();
}

function showForm() {
  for (const part of form.querySelectorAll("[data-tasks]")) {
    part.hidden = !part.dataset.tasks.includes(form.elements.task.value);
  }
  element("options").hidden = !hasGraph();
  for (const fold of element("options").querySelectorAll("details")) {
    const count = Object.keys(chosen(({ node }) => fold.contains(node))).length;
    fold.toggleAttribute("data-set", count > 0);
    fold.firstElementChild.dataset.count = count;
  }
}
