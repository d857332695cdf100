// The page of `tercet cluster --html`. Users' text reaches it only as textContent, or on the canvas.

const byId = (id) => document.getElementById(id);
const { collection, summary, clusters, items, groups } = JSON.parse(byId("data").textContent);
const MOST_LISTED = 500;
const MOST_COPIES = 12;
const state = { cluster: null, item: null, group: groups[0], found: items, zoom: 1, x: 0, y: 0 };

for (const group of groups) {
  for (const member of group) items[member.item].group = group;
}

function element(tag, text, ...children) {
  const node = document.createElement(tag);
  node.textContent = text;
  node.append(...children);
  return node;
}

function button(text, detail, pressed, onclick) {
  const node = element("button", text, element("small", detail));
  node.setAttribute("aria-pressed", pressed);
  node.onclick = onclick;
  return node;
}

const colour = (cluster) => `hsl(${(cluster * 137.5) % 360} 60% ${cluster % 2 ? 45 : 58}%)`;
const clusterName = (cluster, most) => clusters[cluster].names.slice(0, most).join(", ") || `cluster ${cluster}`;
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// Keeps the list's place and focus.
function fillList(id, all, toButton, nothing) {
  const list = byId(id);
  const focused = [...list.children].indexOf(document.activeElement);
  const top = list.scrollTop;
  list.replaceChildren(...all.slice(0, MOST_LISTED).map(toButton));
  if (all.length > MOST_LISTED) list.append(element("p", `and ${all.length - MOST_LISTED} more; Find narrows them`));
  if (all.length === 0) list.append(element("p", nothing));
  list.scrollTop = top;
  list.children[focused]?.focus({ preventScroll: true });
}

// Lines that `other` lacks are marked.
function codeOf(item, detail, other) {
  const shared = other && new Set(other.text.split("\n").map((line) => line.trim()));
  const lines = item.text.split("\n").map((line) => {
    const node = element("span", line);
    if (shared && line.trim() && !shared.has(line.trim())) node.className = "differs";
    return node;
  });
  return element("section", "", element("h2", item.name || item.place, element("small", detail)), element("pre", "", ...lines));
}

function change(changes) {
  Object.assign(state, changes);
  showMap();
  showDuplicates();
}

function showMap() {
  const sizes = clusters.map(() => 0);
  for (const item of state.found) sizes[item.cluster]++;
  const clusterButton = (cluster) => {
    const chosen = cluster === state.cluster;
    const node = button(clusterName(cluster, 4), count(sizes[cluster], "item"), chosen, () => change({ cluster: chosen ? null : cluster }));
    node.style.borderLeftColor = colour(cluster);
    return node;
  };
  fillList("clusters", [...clusters.keys()].filter((cluster) => sizes[cluster]), clusterButton, "Nothing matches.");
  const narrowed = state.cluster !== null || state.found !== items;
  const members = narrowed ? state.found.filter((item) => state.cluster === null || item.cluster === state.cluster) : [];
  const memberButton = (item) => button(item.name || item.place, item.place, item === state.item, () => change({ item }));
  fillList("members", members, memberButton, narrowed ? "Nothing matches." : "Choose a cluster, or click a dot. Scroll to zoom, and drag to move.");
  byId("code").replaceChildren();
  if (state.item) byId("code").append(codeOf(state.item, state.item.place));
  if (state.item?.group) {
    byId("code").querySelector("h2").after(button("Show its copies", "", false, () => {
      change({ group: state.item.group });
      showTab("duplicates");
    }));
  }
  draw();
}

function showDuplicates() {
  const found = new Set(state.found);
  const groupButton = (group) => {
    const first = items[group[0].item];
    const detail = `${group.length} copies, ${count(first.text.split("\n").length, "line")}, ${first.place}`;
    return button(first.name || first.place, detail, group === state.group, () => change({ group }));
  };
  fillList("groups", groups.filter((group) => group.some((member) => found.has(items[member.item]))), groupButton, "No near-copies.");
  const group = state.group ?? [];
  const copies = group.slice(0, MOST_COPIES).map(({ item, similarity }, index) => {
    const detail = `${items[item].place}, ${Math.round(100 * similarity)}% like its nearest`;
    return codeOf(items[item], detail, items[group[index ? 0 : 1].item]);
  });
  const rest = group.slice(MOST_COPIES).map(({ item }) => element("p", `${items[item].place} ${items[item].name}`));
  byId("copies").replaceChildren(...copies, ...(rest.length ? [element("section", "", element("h2", "Also"), ...rest)] : []));
}

function showTab(name) {
  for (const tab of ["map", "duplicates"]) {
    byId(tab).hidden = tab !== name;
    byId(`show-${tab}`).setAttribute("aria-pressed", tab === name);
  }
  history.replaceState(null, "", `#${name}`);
}

const canvas = byId("canvas");
const [xs, ys] = ["x", "y"].map((axis) => ({
  low: clusters.reduce((low, disc) => Math.min(low, disc[axis] - disc.radius), Infinity),
  high: clusters.reduce((high, disc) => Math.max(high, disc[axis] + disc.radius), -Infinity),
}));

// A point is drawn at (left + x * scale, top + y * scale).
function view() {
  const { clientWidth: width, clientHeight: height } = canvas;
  const scale = state.zoom * Math.min(24, 0.94 * Math.min(width / (xs.high - xs.low), height / (ys.high - ys.low)));
  return { scale, left: width / 2 + (state.x - (xs.low + xs.high) / 2) * scale, top: height / 2 + (state.y - (ys.low + ys.high) / 2) * scale };
}

function draw() {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const { scale, left, top } = view();
  const circle = ({ x, y }, radius) => {
    pen.beginPath();
    pen.arc(left + x * scale, top + y * scale, radius, 0, 2 * Math.PI);
  };
  const found = new Set(state.found);
  const colours = clusters.map((_, cluster) => colour(cluster));
  for (const item of items) {
    pen.globalAlpha = found.has(item) && (state.cluster === null || item.cluster === state.cluster) ? 1 : 0.16;
    pen.fillStyle = colours[item.cluster];
    circle(item, 0.72 * scale);
    pen.fill();
  }
  pen.globalAlpha = 1;
  const dark = matchMedia("(prefers-color-scheme: dark)").matches;
  Object.assign(pen, { font: "600 12px system-ui, sans-serif", textAlign: "center", lineJoin: "round", lineWidth: 4 });
  Object.assign(pen, { fillStyle: dark ? "#fff" : "#111", strokeStyle: dark ? "#121212" : "#fff" });
  for (const disc of clusters) {
    const names = disc.names.filter((name) => pen.measureText(name).width < 2 * disc.radius * scale + 8).slice(0, 2);
    names.forEach((name, index) => {
      const place = [left + disc.x * scale, top + disc.y * scale + 14 * (index - names.length / 2) + 11];
      pen.strokeText(name, ...place);
      pen.fillText(name, ...place);
    });
  }
  if (!state.item) return;
  Object.assign(pen, { strokeStyle: pen.fillStyle, lineWidth: 2 });
  for (const member of state.item.group?.map(({ item }) => items[item]) ?? [state.item]) {
    circle(member, 0.72 * scale + (member === state.item ? 5 : 2));
    pen.stroke();
  }
}

function itemAt({ offsetX, offsetY }) {
  const { scale, left, top } = view();
  const distance = (item) => Math.hypot(left + item.x * scale - offsetX, top + item.y * scale - offsetY);
  const nearest = items.reduce((best, item) => (distance(item) < distance(best) ? item : best));
  return distance(nearest) <= scale + 3 ? nearest : null;
}

let dragged = 0;
canvas.onpointerdown = () => {
  dragged = 0;
};
canvas.onpointermove = (event) => {
  if (event.buttons) {
    dragged += Math.hypot(event.movementX, event.movementY);
    state.x += event.movementX / view().scale;
    state.y += event.movementY / view().scale;
    draw();
  }
  const item = itemAt(event);
  byId("tip").hidden = !item;
  byId("tip").textContent = item ? `${item.place} ${item.name}` : "";
};
canvas.onclick = (event) => {
  const item = itemAt(event);
  if (dragged < 5) change({ item, cluster: item?.cluster ?? null });
};
canvas.onwheel = (event) => {
  event.preventDefault();
  const before = view().scale;
  state.zoom = Math.min(50, Math.max(1, state.zoom * Math.exp(-event.deltaY / 400)));
  const shift = 1 / view().scale - 1 / before;
  state.x += (event.offsetX - canvas.clientWidth / 2) * shift;
  state.y += (event.offsetY - canvas.clientHeight / 2) * shift;
  draw();
};
byId("find").oninput = ({ target }) => {
  const wanted = target.value.toLowerCase();
  const matches = (item) => [item.place, item.name, item.text].some((text) => text.toLowerCase().includes(wanted));
  change({ found: wanted ? items.filter(matches) : items, cluster: null });
};
byId("show-map").onclick = () => showTab("map");
byId("show-duplicates").onclick = () => showTab("duplicates");

document.title = `${collection}: map and duplicates`;
byId("title").textContent = collection;
byId("summary").textContent = `${summary}; ${count(groups.length, "group")} of near-copies`;
showTab(location.hash === "#duplicates" ? "duplicates" : "map");
new ResizeObserver(draw).observe(canvas);
change({});
