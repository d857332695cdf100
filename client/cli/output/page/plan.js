// The page of `tercet plan --html`. Users' text only ever goes into text nodes and attributes.

const { modules, definitions, kinds, notes } = JSON.parse(document.getElementById("data").textContent);
const STATES = ["checked", "differing", "inconclusive", "ready", "unported"];
// No view has more than these, so a large package is as quick as a small one.
const MOST = { rows: 300, nodes: 400, edges: 1500, links: 60, lines: 2000 };
const BOX = { width: 176, height: 24, column: 186, row: 30, gap: 34 };

const byId = (id) => document.getElementById(id);
const plural = (count, noun, ending = "s") => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : ending}`;
const perRow = () => Math.max(1, Math.floor((byId("graph").clientWidth - 28) / BOX.column));
const isFunction = (one) => one.kind === "function" || one.kind === "method";
const spaced = (name) => name.replaceAll("_", " ");
const ownName = (one) => one.name.slice(modules[one.module].name.length + 1) || "(module body)";
const shown = definitions.filter((one) => isFunction(one) || one.calls.length > 0 || one.concerns.length > 0);
for (const module of modules) module.members = [];
for (const one of shown) modules[one.module].members.push(one);
let chosen = null;

function make(tag, attributes, ...children) {
  const isSvg = ["svg", "g", "rect", "text", "path", "title"].includes(tag);
  const element = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") element.onclick = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

function stateCounts(members) {
  const functions = members.filter(isFunction);
  return STATES.map((state) => [state, functions.filter((one) => one.state === state).length]).filter(([, n]) => n > 0);
}

// Each node has a label, a rank, and what a click does. Lower ranks go higher, so calls point up.
function draw(nodes, edges, caption) {
  const ranks = Map.groupBy(
    nodes.toSorted((a, b) => a.rank - b.rank),
    (node) => node.rank,
  );
  const across = perRow();
  let height = 6;
  for (const group of ranks.values()) {
    for (const [i, node] of group.entries()) {
      const inRow = Math.min(across, group.length - (i - (i % across)));
      node.x = 12 + ((i % across) + (across - inRow) / 2) * BOX.column;
      node.y = height + Math.floor(i / across) * BOX.row;
    }
    height += Math.ceil(group.length / across) * BOX.row + BOX.gap;
  }
  const curves = edges.slice(0, MOST.edges).map(({ from, to, style, weight = 1 }) => {
    const [lower, upper] = from.y < to.y ? [to, from] : [from, to];
    const [x1, x2] = [lower.x + BOX.width / 2, upper.x + BOX.width / 2];
    const [y1, y2] = [lower.y + (from.y === to.y ? BOX.height : 0), upper.y + BOX.height];
    const d = `M${x1} ${y1} C${x1} ${y1 + (from.y === to.y ? 26 : -26)} ${x2} ${y2 + 26} ${x2} ${y2}`;
    return make("path", { d, class: style ?? "", "stroke-width": 1 + Math.log10(weight) * 1.5 });
  });
  const boxes = nodes.map((node) => {
    const label = node.label.length > 23 ? `…${node.label.slice(-22)}` : node.label;
    const box = make("g", { class: node.style, transform: `translate(${node.x} ${node.y})`, onclick: node.open });
    box.append(make("title", {}, node.title), make("rect", { class: "box", width: BOX.width, height: BOX.height, rx: 3 }));
    const total = (node.counts ?? []).reduce((sum, [, count]) => sum + count, 0);
    let x = 0;
    for (const [state, count] of node.counts ?? []) {
      box.append(make("rect", { class: state, x, y: BOX.height - 4, width: (BOX.width * count) / total, height: 4 }));
      x += (BOX.width * count) / total;
    }
    box.append(make("text", { x: 6, y: 15 }, label));
    return box;
  });
  const size = { width: 12 + across * BOX.column, height };
  byId("graph").replaceChildren(make("svg", size, ...curves, ...boxes));
  byId("caption").textContent = caption + (edges.length > MOST.edges ? ` Only ${MOST.edges} of its lines are drawn.` : "");
  byId("graph").querySelector("g.chosen")?.scrollIntoView({ block: "center", inline: "center" });
}

function showModules() {
  const used = modules.filter((module) => module.members.length > 0);
  const largest = used.toSorted((a, b) => b.members.length - a.members.length).slice(0, MOST.nodes);
  // The more of a module's calls with others come in, the earlier it is needed.
  const outgoingShare = (module) => {
    const crossing = (key) => module.members.flatMap((one) => one[key].filter((i) => definitions[i].module !== one.module)).length;
    return crossing("calls") / (crossing("calls") + crossing("callers") + 1);
  };
  const ordered = largest.map((module) => [outgoingShare(module), module]).sort((a, b) => a[0] - b[0]);
  const nodes = new Map(
    ordered.map(([, module], i) => [
      module,
      {
        label: module.name,
        title: `${module.name}: ${plural(module.members.length, "definition")}`,
        rank: Math.floor(i / perRow()),
        style: "",
        counts: stateCounts(module.members),
        open: () => showModule(module),
      },
    ]),
  );
  const edges = [...nodes].flatMap(([module, from]) => {
    const called = module.members.flatMap((one) => one.calls.map((callee) => modules[definitions[callee].module]));
    const others = [...Map.groupBy(called, (other) => other)].filter(([other]) => other !== module && nodes.has(other));
    return others.map(([other, calls]) => ({ from, to: nodes.get(other), weight: calls.length }));
  });
  edges.sort((a, b) => b.weight - a.weight);
  const cut = largest.length < used.length ? ` These are the largest ${largest.length}; search for the rest.` : "";
  draw([...nodes.values()], edges, `${plural(used.length, "module")}, with the most needed at the top. Click one to open it.${cut}`);
}

function showModule(module) {
  const focus = chosen && modules[chosen.module] === module ? chosen : null;
  const near = focus ? [focus, ...[...focus.calls, ...focus.callers].map((index) => definitions[index])] : [];
  const all = [...new Set([...near, ...module.members])];
  const nodes = new Map(
    all.slice(0, MOST.nodes).map((one) => {
      const isOwn = modules[one.module] === module;
      const style = `${one.state} ${isOwn ? "" : "outside"} ${one === focus ? "chosen" : ""}`;
      const title = `${one.name}: step ${one.step}, ${one.state}`;
      return [one, { label: isOwn ? ownName(one) : one.name, title, rank: one.step, style, open: () => choose(one) }];
    }),
  );
  const edges = [...nodes].flatMap(([one, from]) =>
    one.calls
      .filter((index) => nodes.has(definitions[index]) && definitions[index] !== one)
      .filter((index) => !focus || one === focus || definitions[index] === focus)
      .map((index) => {
        const style = `${focus ? "chosen" : ""} ${one.guessed.includes(index) ? "guessed" : ""}`;
        return { from, to: nodes.get(definitions[index]), style };
      }),
  );
  const cut = nodes.size < all.length ? ` Only ${nodes.size} are drawn; search for the rest.` : "";
  draw([...nodes.values()], edges, `${module.name}: ${plural(module.members.length, "definition")}, by step.${focus ? " Lines show the calls of the chosen one." : ""}${cut}`);
}

function linkTo(one, suffix = "") {
  return make("button", { type: "button", onclick: () => choose(one) }, one.name + suffix);
}

function linkList(heading, indexes, isGuess) {
  if (indexes.length === 0) return [];
  const links = indexes.slice(0, MOST.links).map((index) => linkTo(definitions[index], isGuess(index) ? " (a guess)" : ""));
  const rest = indexes.length > MOST.links ? ` and ${indexes.length - MOST.links} more` : "";
  return [make("p", {}, make("b", {}, heading), ...links, rest)];
}

function choose(one) {
  chosen = one;
  const module = modules[one.module];
  const own = definitions.indexOf(one);
  const facts = [`Step ${one.step}`, plural(one.end - one.line + 1, "line"), plural(one.branches, "branch", "es")];
  if (one.cycle > 0) facts.push(`in cycle ${one.cycle}`);
  facts.push(one.state === "ready" ? "ready to port" : one.state);
  if (one.coverage[1] > 0) facts.push(`${one.coverage[0]} of ${one.coverage[1]} branches reached`);
  const concerns = one.concerns.map(([kind, origin, line]) => {
    const { name, blocks, advice } = kinds[kind];
    const place = origin === own ? [] : [" of", linkTo(definitions[origin])];
    return make("p", {}, make("b", {}, `${blocks ? "Blocker" : "Hazard"}: ${spaced(name)}`), `, line ${line}`, ...place, `. ${advice}`);
  });
  const marked = new Set(one.concerns.filter(([, origin]) => origin === own).map(([, , line]) => line));
  const lines = module.source.split(/\r\n|\r|\n/).slice(one.line - 1, Math.min(one.end, one.line + MOST.lines));
  const code = lines.map((text, i) =>
    make("span", { "data-line": one.line + i, class: marked.has(one.line + i) ? "differs" : "" }, text),
  );
  byId("details").replaceChildren(
    make("h2", {}, one.name, make("small", {}, `${module.path}:${one.line}`)),
    make("p", {}, `${facts.join(", ")}.`),
    ...(one.whyNot ? [make("p", {}, `Verify cannot drive it: ${one.whyNot}.`)] : []),
    ...concerns,
    ...linkList("Calls", one.calls, (index) => one.guessed.includes(index)),
    ...linkList("Called by", one.callers, (index) => definitions[index].guessed.includes(own)),
    ...(one.unresolved.length > 0 ? [make("p", {}, `Unresolved calls on line ${one.unresolved.join(", ")}.`)] : []),
    make("pre", {}, ...code),
  );
  byId("details").scrollTop = 0;
  showModule(module);
}

function showOrder(count = MOST.rows) {
  const words = byId("find").value.toLowerCase().split(/\s+/);
  const found = shown.filter((one) => {
    one.words ??= [one.name, one.state, ...one.concerns.map(([kind]) => kinds[kind].name)].join(" ").toLowerCase();
    return words.every((word) => one.words.includes(word));
  });
  const rows = found.slice(0, count).flatMap((one, i) => [
    ...(one.step === found[i - 1]?.step ? [] : [make("h2", {}, `Step ${one.step}`)]),
    make("button", { type: "button", class: one.state, onclick: () => choose(one) }, ownName(one), make("small", {}, modules[one.module].name)),
  ]);
  const more = make("button", { type: "button", onclick: () => showOrder(count + MOST.rows) }, `${found.length - count} more…`);
  byId("order").replaceChildren(...rows, found.length > count ? more : "", found.length === 0 ? make("p", {}, "Nothing matches.") : "");
}

const tops = [...new Set(modules.map((module) => module.name.split(".")[0]))];
document.title = `Porting ${tops.slice(0, 3).join(", ")}${tops.length > 3 ? ", …" : ""}`;
byId("title").textContent = document.title;
byId("legend").append(...stateCounts(shown).map(([state, count]) => make("span", { class: state }, `${count.toLocaleString("en")} ${state === "unported" ? "other unported" : state}`)));
byId("details").append(make("p", {}, "Choose a definition, to see its calls, what is in its way, and its source."), ...notes.map((note) => make("p", {}, note)));
byId("find").oninput = () => showOrder();
byId("show-modules").onclick = () => {
  chosen = null;
  showModules();
};
showOrder();
showModules();
