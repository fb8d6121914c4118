// A dendrogram that zooms along its rows. Only what is in view is drawn, and a subtree that is
// thinner than a pixel is one line.

class Dendrogram {
  static ROW = 22;
  static LABEL_ROW = 13;
  static AXIS = 22;
  static PALETTE = "#0072b2 #d55e00 #009e73 #cc79a7 #b58900 #56b4e9 #7a4fa3 #8c564b #6b8e23 #d6275f".split(" ");

  static colour(cluster) {
    // Past the palette, steps of the golden angle keep hues apart.
    return cluster === undefined ? "#46505e" : (this.PALETTE[cluster] ?? `${d3.hcl(137.5 * cluster, 45, 40)}`);
  }

  // A node has `size` leaves, from `start` in `order`. A folded one has `sides` but no `children`.
  constructor(svg, { names, linkage, heights }) {
    const nodes = names.map((name, leaf) => Object.assign(new d3.Node(), { name, leaf, size: 1 }));
    for (const [left, right, level, size] of linkage) {
      const sides = [nodes[left], nodes[right]];
      nodes.push(Object.assign(new d3.Node(), { sides, children: sides, level, size }));
      for (const side of sides) side.parent = nodes.at(-1);
    }
    this.nodes = nodes;
    this.root = this.selected = nodes.at(-1);
    this.order = [];
    this.root.eachBefore((node) => {
      node.start = this.order.length;
      if (!node.sides) this.order.push(node);
    });
    // Most merges are small, and a linear scale of sizes would press them against the leaves.
    const floor = heights === "size" ? 1 : Math.min(0, linkage[0]?.[2] ?? 0);
    this.x = (heights === "size" ? d3.scaleLog() : d3.scaleLinear()).domain([this.root.level ?? 2, floor]);
    this.longestName = d3.max(names, (name) => name.length);

    this.svg = d3.select(svg).style("height", `min(${(names.length + 3) * Dendrogram.ROW}px, 66vh)`);
    this.body = this.svg.append("svg");
    this.band = this.body.append("rect").attr("class", "band").attr("width", "100%");
    [this.branches, this.knobs, this.labels] = [0, 1, 2].map(() => this.body.append("g"));
    this.axis = this.svg.append("g").attr("class", "axis");
    this.zoom = d3.zoom().on("zoom", () => this.draw()).filter((event) => this.isGesture(event));
    this.svg.call(this.zoom).on("dblclick.zoom", null);
    this.layOut();
    new ResizeObserver(() => this.fit()).observe(svg.parentNode);
  }

  get transform() {
    return d3.zoomTransform(this.svg.node());
  }

  // The page must still scroll: the wheel zooms only in focus, and a finger pans only when zoomed.
  isGesture(event) {
    if (event.type === "wheel") return event.ctrlKey || document.activeElement === this.svg.node();
    return event.touches ? event.touches.length > 1 || this.transform.k > 1 : !event.button;
  }

  layOut() {
    const rowsBefore = this.rows?.length;
    this.rows = [];
    d3.cluster().separation(() => 1)(this.root);
    this.root.eachAfter((node) => {
      node.first = node.children?.[0].first ?? this.rows.push(node) - 1;
      node.last = node.children?.[1].last ?? node.first;
    });
    this.fit(this.rows.length / (rowsBefore ?? this.rows.length));
  }

  fit(factor = 1) {
    const { width, height } = this.svg.node().getBoundingClientRect();
    this.height = Math.max(height - Dendrogram.AXIS, 1);
    this.x.range([20, width - Math.min(0.4 * width, 30 + 7.5 * Math.max(this.longestName, 12))]);
    this.body.attr("height", this.height);
    const ticks = d3.axisBottom(this.x).ticks(Math.max(2, width / 200), "~g").tickSizeOuter(0);
    this.axis.attr("transform", `translate(0,${this.height})`).call(ticks);
    const extent = [[0, 0], [width, this.height]];
    const closest = Math.max(4, (2 * Dendrogram.ROW * this.rows.length) / this.height);
    this.zoom.extent(extent).translateExtent(extent).scaleExtent([1, closest]);
    this.svg.call(this.zoom.scaleBy, factor);
  }

  // The height on screen of a place in the layout, which runs from 0 to 1.
  y(place) {
    return this.transform.applyY(place * this.height);
  }

  zoomBy(factor) {
    const around = Math.min(Math.max(this.y(this.selected.x), 0), this.height);
    this.svg.call(this.zoom.scaleBy, factor, [0, around]);
  }

  // Fill the drawing with a node's rows, or with as few as keep their usual height.
  zoomTo(node) {
    const shown = Math.max(1.1 * (node.last - node.first + 1), this.height / Dendrogram.ROW);
    this.svg.call(this.zoom.scaleTo, this.rows.length / shown);
    this.centre((node.first + node.last + 1) / 2 / this.rows.length);
  }

  centre(place) {
    this.svg.call(this.zoom.translateTo, 0, place * this.height);
  }

  select(node) {
    const folded = node.ancestors().slice(1).filter((above) => !above.children);
    if (folded.length) this.unfold(folded);
    this.selected = node;
    const y = this.y(node.x);
    if (y < Dendrogram.LABEL_ROW || y > this.height - Dendrogram.LABEL_ROW) this.centre(node.x);
    this.draw();
  }

  toggleFold(node) {
    node.children = node.children ? undefined : node.sides;
    this.layOut();
  }

  unfold(nodes) {
    for (const node of nodes) node.children = node.sides;
    this.layOut();
  }

  // A branch has a cluster only if all its leaves agree.
  colourBy(labels) {
    for (const node of this.nodes) {
      const [left, right] = node.sides ?? [];
      if (!left) node.cluster = labels?.[node.leaf];
      else node.cluster = left.cluster === right.cluster ? left.cluster : undefined;
    }
    this.draw();
  }

  // The drawn node nearest to a point. Among the names, that is the point's row.
  nodeAt([x, y]) {
    if (x < this.x.range()[1]) {
      return d3.least(this.drawn, (node) => Math.hypot(this.xOf(node) - x, this.y(node.x) - y));
    }
    return this.rows[Math.floor((this.transform.invertY(y) / this.height) * this.rows.length)];
  }

  xOf(node) {
    return node.sides ? this.x(node.level) : this.x.range()[1];
  }

  draw() {
    const pitch = (this.transform.k * this.height) / this.rows.length;
    const top = Math.max(0, Math.floor(-this.transform.y / pitch));
    const bottom = Math.min(this.rows.length - 1, Math.ceil(top + this.height / pitch));
    const { first, last } = this.selected;
    this.band
      .attr("y", this.y(first / this.rows.length))
      .attr("height", this.selected === this.root ? 0 : Math.max(2, (last - first + 1) * pitch));
    this.drawBranches(top, bottom, pitch);
    this.drawKnobs();
    this.drawLabels(top, bottom, pitch);
  }

  drawBranches(top, bottom, pitch) {
    const paths = new Map();
    const [stack, edge] = [[this.root], this.x.range()[1]];
    const at = (node) => Math.min(Math.max(this.y(node.x), -9), this.height + 9).toFixed(1);
    this.drawn = [];
    for (let node; (node = stack.pop()); ) {
      const parent = node.parent ?? node;
      const inView = node.last >= top && node.first <= bottom;
      const open = inView && node.children && (node.last - node.first) * pitch >= 1;
      let path = `M${this.xOf(parent)},${at(parent)}V${at(node)}H${open ? this.xOf(node) : edge}`;
      if (node.sides && !node.children) {
        const half = Math.min(0.4 * pitch, 8);
        path += `v${-half}L${this.xOf(node)},${at(node)}L${edge},${+at(node) + half}v${-half}`;
      }
      const colour = Dendrogram.colour(node.cluster);
      paths.set(colour, (paths.get(colour) ?? "") + path);
      if (inView) this.drawn.push(node);
      if (open) stack.push(...node.children);
    }
    this.branches.selectAll("path").data(paths).join("path")
      .attr("stroke", ([colour]) => colour)
      .attr("d", ([, path]) => path);
  }

  drawKnobs() {
    const isRoomy = ({ children }) => children && this.y(children[1].x) - this.y(children[0].x) >= 12;
    this.knobs.selectAll("circle").data([...this.drawn.filter(isRoomy), this.selected]).join("circle")
      .attr("cx", (node) => this.xOf(node))
      .attr("cy", (node) => this.y(node.x))
      .attr("r", (node) => (node === this.selected ? 5 : 2.5))
      .attr("fill", (node) => Dendrogram.colour(node.cluster));
  }

  // Where rows are too close for all names, every so many has one.
  drawLabels(top, bottom, pitch) {
    const step = Math.ceil(Dendrogram.LABEL_ROW / pitch);
    const rows = d3.range(top, bottom + 1).filter((row) => (row - this.selected.first) % step === 0);
    const text = (node) => node.name ?? `${node.size.toLocaleString("en")} leaves`;
    this.labels.classed("sampled", step > 1)
      .selectAll("text").data(rows.map((row) => this.rows[row])).join("text")
      .attr("x", this.x.range()[1] + 9)
      .attr("y", (node) => this.y(node.x))
      .attr("fill", (node) => Dendrogram.colour(node.cluster))
      .classed("folded", (node) => node.sides)
      .classed("selected", (node) => node === this.selected)
      .text(text);
  }
}
