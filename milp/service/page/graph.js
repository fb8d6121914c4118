// The graph in the form, and what the server reads in it.

import { complain, element, figure, make, pause, say } from "./common.js";
import { chosen, fields, packed } from "./fields.js";
import { withLabels } from "./labels.js";
import { post } from "./server.js";

const TYPING_MILLISECONDS = 300;
const PROMPT = element("file-name").textContent;
let file = null;
let maxUpload;
let reading = new AbortController();

const typed = () => element("example").value || element("text").value;
export const hasGraph = () => Boolean(file || typed().trim());
export const graphName = () => file?.name || element("example").value || "input";

export function setUpGraph({ examples, limits }) {
  for (const name of examples) element("example").add(new Option(name));
  maxUpload = limits.max_upload;
}

// The source that was touched last is the only one left filled.
export function useSource(id, chosenFile = null) {
  file = chosenFile;
  element("file-name").textContent = file?.name ?? PROMPT;
  element("drop").classList.toggle("filled", Boolean(file));
  for (const other of ["file", "text", "example"]) {
    if (other !== id || id === "file") element(other).value = "";
  }
}

// A request's body: the graph, with these options.
export async function withGraph(options) {
  if (!hasGraph()) throw new Error("Choose a file, paste a graph or pick an example.");
  const files = [file, ...Object.values(options)].filter((value) => value instanceof File);
  if ((d3.sum(files, ({ size }) => size) * 4) / 3 > maxUpload * 2 ** 20) {
    throw new Error(`In base64, this is past the server's upload limit of ${maxUpload} MiB.`);
  }
  const body = { input: typed() };
  if (file) Object.assign(body, { input: (await packed(file)).base64, encoding: "base64", filename: file.name });
  for (const [name, value] of Object.entries(options)) {
    body[name] = value instanceof File ? await packed(value) : value;
  }
  return body;
}

export async function preview() {
  reading.abort();
  const { signal } = (reading = new AbortController());
  element("preview").hidden = !hasGraph();
  if (!hasGraph()) return;
  // Controls below must not jump away from under the pointer.
  element("preview").style.minHeight = `${element("preview").offsetHeight}px`;
  tell("Reading…");
  await pause(TYPING_MILLISECONDS);
  try {
    const read = await post("read", await withGraph(chosen((field) => field.ofGraph)), signal);
    tell(`${read.read.replace(/^read/, "Read")}. The weights are taken as ${read.weights}.`);
    const rest = (shown, all) => (shown.length < all ? ["…"] : []);
    const edges = read.edges.map(([u, v, weight]) => `${u} – ${v}: ${figure(weight, 6)}`);
    const names = [...read.names, ...rest(read.names, read.n)].join(", ");
    say("sample-text", [names, "", ...edges, ...rest(edges, read.m)].join("\n"));
    element("sample").hidden = false;
  } catch (error) {
    if (signal.aborted) return;
    if (error.question) ask(error);
    else tell(withLabels(error.message), "error");
    const typing = document.activeElement.matches("textarea, input:not([type])");
    if (!typing) element("preview").scrollIntoView({ block: "nearest" });
  }
  element("preview").style.minHeight = "";
}

// An answer sets the form's own controls, where it can be seen and taken back.
export function ask({ question, answers }) {
  tell(question, "warning");
  for (const { label, options } of answers) {
    const onclick = () => {
      for (const [name, value] of Object.entries(options)) fields.get(name).set(value);
      complain(null);
      fields.get(Object.keys(options)[0]).node.dispatchEvent(new Event("input", { bubbles: true }));
    };
    element("answers").append(make("button", { type: "button", onclick }, label));
  }
}

function tell(text, className = "") {
  say("reading", text);
  element("preview").className = className;
  element("answers").replaceChildren();
  element("sample").hidden = true;
}
