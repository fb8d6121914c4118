// A control for each option that the server takes, chosen by the option's JSON schema.

import { element, make } from "./common.js";
import { LABELS, labelOf, wordFor } from "./labels.js";

// By name. Each has a `node`, and `get` and `set` for its value, which is "" if it is left alone.
export const fields = new Map();

export function addFields({ graph, job, tools }) {
  const schemas = { ...graph, ...job, ...tools };
  for (const name of new Set([...Object.keys(LABELS), ...Object.keys(schemas)])) {
    if (!schemas[name]) continue;
    const field = control(name, schemas[name]);
    field.node.dataset.option = name;
    field.ofGraph = name in graph;
    fields.set(name, field);
    element(LABELS[name]?.place ?? (field.ofGraph ? "how-read" : "how-solve")).append(field.node);
  }
}

// The options that are set, of those that the chosen task shows.
export function chosen(wanted = () => true) {
  const shown = [...fields].filter(([, field]) => wanted(field) && !field.node.closest("[data-tasks][hidden]"));
  return Object.fromEntries(shown.map(([name, field]) => [name, field.get()]).filter(([, value]) => value !== ""));
}

// The server gets a file's bytes, and so reads it exactly as the command line would.
export const packed = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ base64: reader.result.split(",")[1] ?? "", filename: file.name });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read: choose it again.`));
    reader.readAsDataURL(file);
  });

function control(name, schema) {
  const kinds = (schema.anyOf ?? [schema]).map((kind) => kind.type ?? "file");
  if (kinds.includes("file")) return content(name);
  if (schema.default === false) return checkbox(name);
  if (kinds.includes("boolean")) return menu(name, [true, false]);
  if (schema.enum) return menu(name, schema.enum.filter((value) => value && value !== schema.default));
  if (kinds.includes("object")) return pairs(name);
  const field = labelled(name, make("input", { placeholder: LABELS[name]?.hint ?? schema.default ?? "" }));
  return kinds.includes("array") ? { ...field, get: () => field.get() && field.get().split(/\s*,\s*/) } : field;
}

// Values go as text, which the server converts.
const labelled = (name, input, className = "") => ({
  node: make("label", { className }, labelOf(name), input),
  get: () => input.value.trim(),
  set: (value) => (input.value = value ?? ""),
});

const textarea = (name) =>
  make("textarea", { rows: 2, spellcheck: false, placeholder: LABELS[name]?.hint ?? "" });

function menu(name, values) {
  const options = ["", ...values].map((value) => new Option(wordFor(name, value), value));
  return labelled(name, make("select", {}, ...options));
}

function checkbox(name) {
  const input = make("input", { type: "checkbox" });
  return {
    node: make("label", { className: "wide inline" }, input, labelOf(name)),
    get: () => input.checked || "",
    set: (value) => (input.checked = Boolean(value)),
  };
}

function pairs(name) {
  const field = labelled(name, textarea(name), "wide");
  const pair = (line) => line.match(/([^=]*)=?(.*)/).slice(1).map((part) => part.trim());
  const get = () => field.get() && Object.fromEntries(field.get().split(/\s*\n\s*/).map(pair));
  return { ...field, get };
}

// Typed text or a file, whichever came last. A certificate is never text.
function content(name) {
  const text = Object.assign(textarea(name), { ariaLabel: labelOf(name), hidden: name === "certificate" });
  const picker = make("input", { type: "file", ariaLabel: `${labelOf(name)}, as a file` });
  const clear = make("button", { type: "button", className: "link", hidden: true }, "Remove");
  const status = make("small");
  const node = make("div", { className: "wide content" }, labelOf(name), text, picker, status, clear);
  let file = null;

  function set(value) {
    file = value instanceof File ? value : null;
    text.value = file ? "" : value;
    picker.value = "";
    status.textContent = file?.name ?? "";
    clear.hidden = !file;
  }

  picker.oninput = () => set(picker.files[0] ?? "");
  text.oninput = () => file && set(text.value);
  clear.onclick = () => {
    set("");
    node.dispatchEvent(new Event("input", { bubbles: true }));
  };
  return { node, set, get: () => file ?? (text.value.trim() && text.value) };
}
