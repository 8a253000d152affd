// The graph of parts and calls: a box for each part, below its caller, beside the steps on which it was called.

const MAX_DRAWN_PARTS = 40;
const MAX_INDENTS = 4;

// In CSS pixels.
const PART_ROW = 30;
const PART_BOX = 24;
const PART_INDENT = 14;
const MAX_TREE_WIDTH = 340;
const ARROWS_WIDTH = 30;
const LETTER_WIDTH = 7;

function svgElement(tag, attributes, ...children) {
  const created = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) created.setAttribute(name, value);
  created.append(...children);
  return created;
}

function showGraph({ root, record, positions }, moment) {
  const { graph } = record;
  const card = $(".graph", root);
  card.hidden = !graph;
  if (!graph) return;

  const container = $(".drawing", card);
  const width = container.clientWidth;
  const treeWidth = Math.min(MAX_TREE_WIDTH, 0.66 * width);
  const strip = { left: treeWidth + ARROWS_WIDTH, width: Math.max(width - treeWidth - ARROWS_WIDTH, 0) };
  strip.unit = strip.width / positions.length;
  const nodes = inTreeOrder(graph.parts.slice(0, MAX_DRAWN_PARTS));
  const height = nodes.length * PART_ROW;

  const drawing = svgElement(
    "svg",
    { width, height, role: "group", "aria-label": "The graph of parts and calls" },
    ...nodes.filter((node) => node.caller).map(callLine),
    ...nodes.map((node) => partBox(node, treeWidth, node.moments.includes(moment))),
    ...thenArrows(graph.edges, nodes, treeWidth),
    ...nodes.map((node) => stepStrip(node, strip)),
    svgElement("rect", { class: "cursor", x: strip.left + (moment + 0.5) * strip.unit - 0.5, width: 1, height }),
  );
  drawing.onclick = ({ clientX }) => {
    const x = clientX - drawing.getBoundingClientRect().left - strip.left;
    if (x >= 0) goToPosition(positions[Math.min(Math.floor(x / strip.unit), positions.length - 1)]);
  };
  container.replaceChildren(drawing);
  setText($(".totals", card), describeGraph(graph));
  setText($(".legend", card), explainGraph(graph));
}

// Puts each part straight after its caller's earlier parts, and gives it its `caller`, `label` and place.
function inTreeOrder(parts) {
  const names = new Set(parts.map(({ name }) => name));
  const callerOf = (name) => {
    const path = name.slice(0, Math.max(name.lastIndexOf("/"), 0));
    return names.has(path) ? path : "";
  };
  const nodes = [];
  const addPartsOf = (caller, level) => {
    for (const part of parts.filter(({ name }) => callerOf(name) === (caller?.name ?? ""))) {
      const label = caller ? part.name.slice(caller.name.length + 1) : part.name;
      const left = 1 + Math.min(level, MAX_INDENTS) * PART_INDENT;
      const node = { ...part, caller, label, left, middle: (nodes.length + 0.5) * PART_ROW };
      nodes.push(node);
      addPartsOf(node, level + 1);
    }
  };
  addPartsOf(null, 0);
  return nodes;
}

function callLine({ caller, left, middle }) {
  const d = `M ${caller.left + PART_INDENT / 2} ${caller.middle + PART_BOX / 2} V ${middle} H ${left}`;
  return svgElement("path", { class: "call", d });
}

function partBox({ name, label, calls, cost, left, middle }, right, isCalledNow) {
  let count = calls ? `×${withCommas(calls)}` : "not run";
  if (cost !== null) count += ` · cost ${formatCost(cost)}`;
  const maxLetters = Math.max(Math.floor((right - left - 12) / LETTER_WIDTH) - count.length, 3);
  const shortLabel = label.length > maxLetters ? `${label.slice(0, maxLetters - 1)}…` : label;
  return svgElement(
    "g",
    { class: `part ${calls ? "" : "idle"} ${isCalledNow ? "now" : ""}` },
    svgElement("title", {}, name),
    svgElement("rect", { class: "box", x: left, y: middle - PART_BOX / 2, width: Math.max(right - left, 0), height: PART_BOX, rx: 5 }),
    svgElement("text", { x: left + 7, y: middle }, shortLabel),
    svgElement("text", { class: "count", x: right - 6, y: middle }, count),
  );
}

// An arrow for each edge between two parts of one caller. The other edges are the lines of the tree.
function thenArrows(edges, nodes, right) {
  const nodeOf = new Map(nodes.map((node) => [node.name, node]));
  return edges.flatMap((edge) => {
    const [from, to] = edge.map((name) => nodeOf.get(name));
    if (!from || !to || to.caller === from) return [];
    // Arrows leave a box low and arrive high, so an arrow down keeps inside the arrow back up.
    const [start, end] = [from.middle + PART_BOX / 4, to.middle - PART_BOX / 4];
    const bend = right + Math.min(6 + Math.abs(end - start) / 3, ARROWS_WIDTH - 2);
    return [
      svgElement("path", { class: "then", d: `M ${right} ${start} C ${bend} ${start} ${bend + 4} ${end} ${right + 5} ${end}` }),
      svgElement("path", { class: "head", d: `M ${right + 1} ${end} l 6 -3 v 6 z` }),
    ];
  });
}

function stepStrip({ moments, middle }, { left, width, unit }) {
  const top = middle - PART_BOX / 4;
  const height = PART_BOX / 2;
  const tickWidth = Math.max(unit > 5 ? unit - 1 : unit, 1);
  const ticks = moments.map((moment) => `M ${left + moment * unit} ${top} h ${tickWidth} v ${height} h ${-tickWidth} z`);
  return svgElement(
    "g",
    {},
    svgElement("rect", { class: "track", x: left, y: top, width, height }),
    svgElement("path", { class: "ticks", d: ticks.join(" ") }),
  );
}

function formatCost(cost) {
  return cost.toLocaleString("en", cost >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

function describeGraph({ parts, edges, depth, cost, tokens }) {
  const ran = parts.filter(({ calls }) => calls);
  const callCount = ran.reduce((sum, { calls }) => sum + calls, 0);
  const totals = [plural(ran.length, "part"), plural(edges.length, "edge"), plural(callCount, "call"), `depth ${depth}`];
  if (cost !== null) totals.push(`cost ${formatCost(cost)}`);
  if (tokens !== null) totals.push(plural(tokens, "token"));
  return totals.join(" · ");
}

function explainGraph({ parts }) {
  const sentences = [
    "Each part is below its caller, with its number of calls.",
    "An arrow leads to the part that was called next. The bars are the steps.",
  ];
  if (parts.length > MAX_DRAWN_PARTS) sentences.push(`${plural(parts.length - MAX_DRAWN_PARTS, "part")} did not fit.`);
  return sentences.join(" ");
}
