// The page's words for the server's options, in the order in which the form shows them.
// An option that is missing here still gets a control, under its own name.

const SOLVERS = { cbc: "CBC", cpsat: "CP-SAT", gurobi: "Gurobi", highs: "HiGHS", scip: "SCIP" };

export const LABELS = {
  tree: { label: "Your tree", place: "own-tree", hint: "Newick, a linkage or a saved result" },
  labels: { label: "Known classes (optional)", place: "own-tree", hint: "a name and a class on each line" },
  certificate: { label: "Certificate", place: "proof" },
  maximize: {
    label: "The weights are",
    place: "sense",
    words: { "": "as the input shows", false: "similarities: minimize", true: "distances: maximize" },
  },
  time_limit: { label: "Time limit (s)", place: "limit" },
  solver: { label: "Solver", place: "solver", words: { "": "built-in search", ...SOLVERS } },
  certify: { label: "Write and check a certificate", place: "solver" },

  format: { label: "Format", words: { "": "detect" } },
  header: { label: "Header row", words: { "": "detect" } },
  weight: { label: "Weight column" },
  decimal: { label: "Decimal mark", words: { "": "detect" } },
  combine: { label: "Combine repeats" },
  sheet: { label: "Sheet or variable" },
  neighbors: { label: "Nearest neighbours" },
  threshold: { label: "Threshold" },
  features: { label: "Rows are features", words: { "": "no" } },
  name_column: { label: "Name column" },
  columns: { label: "Use columns", hint: "a, b, c" },
  drop_columns: { label: "Drop columns", hint: "a, b, c" },
  kernel_width: { label: "Kernel width" },
  standardize: { label: "Standardize features" },
  unweighted: { label: "Ignore the weights" },

  vertex_weights: {
    label: "Vertex weights",
    place: "known",
    hint: "the word degree, or a name and a number on each line",
  },
  require: { label: "Required clusters", place: "required", hint: "((ann,bob),(cy,dee));" },

  clusters: { label: "Cut into clusters", hint: "a number, or auto" },
  max_size: { label: "Largest cluster" },
  method: { label: "Method" },
  model: { label: "Model" },
  gap: { label: "Stop at a gap of", hint: "0.01 is 1%" },
  seed: { label: "Seed" },
  threads: { label: "Threads" },
  warm_start: { label: "Start from a heuristic" },
  heights: { label: "Heights" },
  plain: { label: "Run the model unaided" },
  solver_option: { label: "Solver's parameters", hint: "KEY=VALUE on each line" },
  continues: { label: "Continues job" },
  start: { label: "Start from this tree", hint: "Newick, a linkage or a saved result" },
};

export const labelOf = (name) => LABELS[name]?.label ?? name.replaceAll("_", " ");

export function wordFor(name, value) {
  const usual = { "": "default", true: "yes", false: "no" };
  const known = { __proto__: null, ...usual, ...LABELS[name]?.words };
  return known[value] ?? String(value);
}

export const optionsInWords = (options) =>
  Object.entries(options).map(([name, value]) => `${labelOf(name)}: ${wordFor(name, value)}`).join(" · ");

export function solverOf({ options }) {
  const solver = options.solver ? wordFor("solver", options.solver) : (options.method ?? "built-in");
  return [solver, options.model, options.plain && "unaided"].filter(Boolean).join(", ");
}

// The server speaks the command line's language. Here a flag is a control.
export function withLabels(message) {
  const sense = { maximize: "distances", minimize: "similarities" };
  return message.replace(/--(no-)?([a-z-]+)/g, (flag, no, word) => {
    const name = word.replaceAll("-", "_");
    if (Object.hasOwn(sense, name)) return `“${labelOf("maximize")}: ${sense[name]}”`;
    return Object.hasOwn(LABELS, name) ? `“${labelOf(name)}${no ? ": no" : ""}”` : flag;
  });
}
