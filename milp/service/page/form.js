// From the form to a submitted job.

import { callForJson, element, say } from "./common.js";

const form = element("form");
const PROMPT = element("file-name").textContent;
let file = null;

export function setUpForm(info, submitted) {
  for (const name of info.examples) element("example").add(new Option(name));
  for (const [option, values] of Object.entries(info.choices)) {
    for (const value of values) form.elements[option]?.add(new Option(value));
  }
  form.elements.time_limit.max = info.limits.max_time_limit;
  form.elements.time_limit.value = Math.min(60, info.limits.max_time_limit);
  watchSources();
  form.addEventListener("change", () => {
    // An outside solver gives no proof to check.
    const { certify, solver, model } = form.elements;
    certify.disabled = Boolean(solver.value || model.value);
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    say("form-error", "");
    element("solve").disabled = true;
    try {
      const body = JSON.stringify({ ...(await graph(info.limits)), ...options() });
      submitted(await callForJson("jobs", { method: "POST", body }));
    } catch (error) {
      say("form-error", error.message);
    }
    element("solve").disabled = false;
  });
}

function watchSources() {
  element("file").addEventListener("change", ({ target }) => use("file", target.files[0]));
  for (const id of ["text", "example"]) element(id).addEventListener("input", () => use(id));
  // The whole window takes a drop, since a near miss would make the browser leave the page.
  for (const name of ["dragover", "dragleave", "drop"]) {
    window.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      element("drop").classList.toggle("hovered", name === "dragover");
      if (name === "drop") use("file", event.dataTransfer.files[0]);
    });
  }
}

// The source that was touched last is the only one left filled.
function use(source, chosen = null) {
  file = chosen;
  element("file-name").textContent = file?.name ?? PROMPT;
  element("drop").classList.toggle("filled", Boolean(file));
  element("file").value = "";
  for (const id of ["text", "example"]) if (id !== source) element(id).value = "";
  say("form-error", "");
}

async function graph(limits) {
  if (file) {
    if ((file.size * 4) / 3 > limits.max_upload * 2 ** 20) {
      throw new Error(`In base64, this file is past the upload limit of ${limits.max_upload} MiB.`);
    }
    return { input: await base64(file), encoding: "base64", filename: file.name };
  }
  const input = element("example").value || element("text").value;
  if (!input.trim()) throw new Error("Choose a file, paste a graph or pick an example.");
  return { input };
}

// The server gets the file's bytes, and so reads it exactly as the command line would.
const base64 = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error("The file cannot be read: choose it again."));
    reader.readAsDataURL(blob);
  });

// Values go as text, which the server converts.
function options() {
  return Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ""));
}
