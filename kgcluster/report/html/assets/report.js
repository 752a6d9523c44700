const MOST_HITS = 30;

const $ = (selector) => document.querySelector(selector);
const rows = new Map([...document.querySelectorAll("[data-cluster]")].map((row) => [row.dataset.cluster, row]));
const parentOf = (row) => rows.get(row.dataset.parent);
const foldOf = (row) => row.querySelector(".fold");

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// The tree

function drawTree() {
  for (const row of rows.values()) {
    const parent = parentOf(row);
    row.hidden = Boolean(parent) && (parent.hidden || foldOf(parent).ariaExpanded === "false");
  }
  // All reads come before all writes, so that the browser lays the page out once.
  const branches = [...rows.values()]
    .filter((row) => !row.hidden && parentOf(row))
    .map((row) => [row.querySelector(".branch"), row.offsetTop - parentOf(row).offsetTop]);
  for (const [branch, height] of branches) branch.style.height = `${height}px`;
}

function choose(row) {
  for (let above = parentOf(row); above; above = parentOf(above)) foldOf(above).ariaExpanded = "true";
  $(".chosen")?.classList.remove("chosen");
  row.classList.add("chosen");
  $("#details").replaceChildren($(`#about-${row.dataset.cluster}`).content.cloneNode(true));
  $("#details").scrollTop = 0;
  drawTree();
}

// The search

let index;

async function unpackIndex() {
  const text = atob($("#search-index").textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Whole names and ids come first, so that gene 1 is not lost among genes 10 to 19999.
function find(groups, query) {
  const literal = query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const hits = new Map();
  for (const pattern of [`(?<![^\\t\\n])${literal}(?![^\\t\\n])`, literal]) {
    for (const [group, [anchor, lines]] of groups.entries()) {
      for (const match of lines.matchAll(new RegExp(pattern, "gi"))) {
        const start = lines.lastIndexOf("\n", match.index) + 1;
        const end = lines.indexOf("\n", start);
        hits.set(`${group} ${start}`, [anchor, ...lines.slice(start, end < 0 ? undefined : end).split("\t")]);
        if (hits.size > MOST_HITS) return [...hits.values()];
      }
    }
  }
  return [...hits.values()];
}

function hitElement([anchor, name, id]) {
  const row = rows.get(anchor);
  const hit = Object.assign(element(row ? "a" : "p"), { title: id });
  const words = element("span", name);
  if (id !== name) words.append(element("small", id));
  words.append(element("small", row ? row.querySelector(".label").textContent : "Nothing is known of it"));
  if (row) {
    hit.href = `#${anchor}`;
    hit.append(row.querySelector(".badge").cloneNode(true));
  }
  hit.append(words);
  return hit;
}

async function search() {
  const groups = await (index ??= unpackIndex());
  const query = $("#search").value.trim();
  const hits = query ? find(groups, query) : [];
  $("#hits").replaceChildren(...hits.slice(0, MOST_HITS).map(hitElement));
  if (hits.length > MOST_HITS) $("#hits").append(element("p", "More match. Type on to narrow them.", "hint"));
  if (!hits.length) $("#hits").append(element("p", "No entity of this run matches.", "hint"));
  $("#hits").hidden = !query;
}

// Events

document.addEventListener("click", (event) => {
  const { target } = event;
  const link = target.closest('a[href^="#"]');
  if (link) {
    event.preventDefault(); // in a notebook's frame, following it would load the notebook
    choose(rows.get(link.hash.slice(1)));
    if (target.closest("#hits")) $(".chosen").scrollIntoView({ block: "nearest" });
  } else if (target.matches(".fold")) {
    target.ariaExpanded = String(target.ariaExpanded === "false");
    drawTree();
  } else if (target.matches(".copy")) {
    getSelection().selectAllChildren(target.nextElementSibling);
    navigator.clipboard?.writeText(target.nextElementSibling.textContent).then(
      () => (target.textContent = "Copied"),
      () => (target.textContent = "Selected"),
    );
  }
  if (target !== $("#search")) $("#hits").hidden = true;
});

$("#search").addEventListener("input", search);
$("#search").addEventListener("focus", search);
$("#search").addEventListener("keydown", ({ key }) => key === "Enter" && $("#hits a")?.click());

$("#theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const now = style.colorScheme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  style.colorScheme = now === "dark" ? "light" : "dark";
});

$("#blocks select")?.addEventListener("change", ({ target }) => {
  document.querySelectorAll("#blocks .scroll").forEach((grid, at) => (grid.hidden = at !== target.selectedIndex));
});

new ResizeObserver(drawTree).observe($("#tree"));
if (rows.size) choose(rows.get(location.hash.slice(1)) ?? $(".row.leaf"));
