// The controls around a dendrogram. Names reach the document only as text.
//
// `tree` has `names`, `linkage`, `heights` and perhaps `labels`, a cluster for each name.
// `cut` takes a number of clusters, "auto", or "" for none, and gives such labels or throws.

function treeView(container, tree, cut) {
  // Members are listed in blocks, which the browser lays out only as they scroll into view.
  const BLOCK = 100;
  const MAX_LEGEND = 100;
  container.className = "tree";
  container.innerHTML = `
    <div class="tools">
      <form class="find" role="search">
        <input type="search" aria-label="Find a name" placeholder="Find a name">
        <button>Next</button> <output></output>
      </form>
      <form class="cut" novalidate>
        <label>Clusters <input type="number" min="1"></label>
        <button type="button">Auto</button> <output></output>
      </form>
      <div>
        <button data-key="+" aria-label="Zoom in">+</button>
        <button data-key="-" aria-label="Zoom out">−</button>
        <button data-key="0">Show all</button>
      </div>
    </div>
    <div class="legend" role="group" aria-label="Clusters"></div>
    <div class="drawing">
      <svg tabindex="0" role="application" aria-label="The tree. Arrow keys move in it."></svg>
      <small>Click to select, double-click to fold; the wheel or two fingers zoom. Keys: arrows
        move, Enter folds, Z zooms to the selection, + and − zoom, 0 shows all.</small>
    </div>
    <aside>
      <div aria-live="polite"><h3 dir="auto"></h3><small></small></div>
      <div class="actions">
        <button data-key="Enter">Fold</button>
        <button data-key="z">Zoom to it</button>
        <button data-key="ArrowLeft">Parent</button>
      </div>
      <pre tabindex="0" aria-label="Members"></pre>
    </aside>`;
  const part = (selector) => container.querySelector(selector);
  const count = (number) => number.toLocaleString("en");
  const drawing = new Dendrogram(part("svg"), tree);

  function describe(title, remark, leaves) {
    part("h3").textContent = title;
    part("aside small").textContent = remark;
    d3.select(part("pre")).selectAll("div").data(d3.range(0, leaves.length, BLOCK)).join("div")
      .text((first) => leaves.slice(first, first + BLOCK).map((leaf) => `${leaf.name}\n`).join(""));
  }

  function select(node) {
    drawing.select(node);
    const { sides, start, size, level, cluster } = node;
    const remarks = [
      sides && tree.heights !== "size" && `height ${d3.format(".6~g")(level)}`,
      cluster !== undefined && `in cluster ${cluster}`,
    ];
    const members = sides ? drawing.order.slice(start, start + size) : [];
    describe(node.name ?? `${count(size)} leaves`, remarks.filter(Boolean).join(", "), members);
    part("[data-key=Enter]").textContent = sides && !node.children ? "Unfold" : "Fold";
    part("[data-key=Enter]").disabled = !sides;
    part(".actions").hidden = false;
  }

  // Up and down go by rows from a row, and otherwise to the sibling.
  const beside = (node, side, step) =>
    node.children ? node.parent?.sides[side] : drawing.rows[node.first + step];
  // Each may give the node to select next.
  const KEYS = {
    ArrowLeft: (node) => node.parent,
    ArrowRight: (node) => node.sides?.[0],
    ArrowUp: (node) => beside(node, 0, -1),
    ArrowDown: (node) => beside(node, 1, 1),
    Enter: (node) => (drawing.toggleFold(node), node),
    z: (node) => drawing.zoomTo(node),
    "+": () => drawing.zoomBy(2),
    "=": () => drawing.zoomBy(2),
    "-": () => drawing.zoomBy(0.5),
    0: () => (drawing.unfold(drawing.nodes), drawing.zoomTo(drawing.root), drawing.root),
  };

  function press(key) {
    const next = KEYS[key](drawing.selected);
    if (next) select(next);
  }

  for (const button of container.querySelectorAll("[data-key]")) {
    button.onclick = () => press(button.dataset.key);
  }
  drawing.svg
    .on("keydown", (event) => {
      const key = event.key === "Z" ? "z" : event.key;
      if (!KEYS[key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      press(key);
    })
    .on("click", (event) => {
      part("svg").focus({ preventScroll: true });
      if (event.detail === 2) press("Enter");
      else select(drawing.nodeAt(d3.pointer(event)) ?? drawing.root);
    });

  // The search ignores case and accents, and a whole name comes before those that only contain it.
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  let [matches, match] = [[], 0];

  function showMatch() {
    const found = matches.length ? `${match + 1} of ${count(matches.length)}` : "no such name";
    part(".find output").textContent = part(".find input").value ? found : "";
    if (!matches.length) return;
    select(matches[match]);
    drawing.zoomTo(matches[match]);
  }

  part(".find input").oninput = ({ target }) => {
    const sought = plain(target.value.trim());
    const hits = drawing.order.filter((leaf) => sought && (leaf.plain ??= plain(leaf.name)).includes(sought));
    [matches, match] = [d3.sort(hits, (leaf) => leaf.plain !== sought), 0];
    showMatch();
  };
  part(".find").onsubmit = (event) => {
    event.preventDefault();
    match = (match + 1) % (matches.length || 1);
    showMatch();
  };

  function showClusters(labels) {
    drawing.colourBy(labels);
    const clusters = labels ? d3.sort(d3.group(drawing.order, (leaf) => leaf.cluster), ([at]) => at) : [];
    part(".cut input").value = clusters.length || "";
    part(".cut output").textContent = clusters.length > MAX_LEGEND ? `the ${MAX_LEGEND} largest:` : "";
    d3.select(part(".legend")).selectAll("button").data(clusters.slice(0, MAX_LEGEND)).join("button")
      .style("border-left-color", ([cluster]) => Dendrogram.colour(cluster))
      .text(([cluster, leaves]) => `${cluster} (${count(leaves.length)})`)
      .on("click", (event, [cluster, leaves]) => {
        drawing.select(drawing.root);
        describe(`Cluster ${cluster}`, `${count(leaves.length)} members`, leaves);
        part(".actions").hidden = true;
        part("aside").scrollIntoView({ block: "nearest" });
      });
    select(drawing.selected);
  }

  let asked;
  async function recut(clusters) {
    asked = clusters;
    part(".cut output").textContent = "cutting…";
    try {
      const labels = await cut(clusters);
      if (asked === clusters) showClusters(labels);
    } catch (error) {
      if (asked === clusters) part(".cut output").textContent = error.message;
    }
  }

  part(".cut input").onchange = ({ target }) => recut(target.value);
  part(".cut button").onclick = () => recut("auto");
  part(".cut").onsubmit = (event) => event.preventDefault();
  showClusters(tree.labels);
}
