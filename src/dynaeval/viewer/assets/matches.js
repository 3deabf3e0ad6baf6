// The page of matches: shows what the address asks for, and listens to the form and the keys.
"use strict";

const PAGE = 50;
const TYPING = 250;

let catalog;
let shown = PAGE;
let turn = 0; // Only the latest call of `route` may draw.
let onScreen = { id: null, as: null };

async function openMatch(id, mine) {
  const as = wanted().get("as");
  if (onScreen.id !== id || onScreen.as !== as) {
    const match = await load(`match/${id}`);
    const listed = catalog.matches.some((other) => other.id === match.fork?.parent);
    const original = listed ? await load(`match/${match.fork.parent}`) : null;
    if (mine !== turn) return;
    showReplay(catalog, match, original);
    show("replay");
    const arrived = onScreen.id !== id;
    byId("replay").querySelector(arrived ? "h1" : "[aria-current]").focus({ preventScroll: true });
    if (arrived) scrollTo(0, 0);
    pointedAt(id)?.scrollIntoView({ block: "center" });
    onScreen = { id, as };
  }
  pointedAt(id);
}

function show(screen) {
  for (const name of ["list", "replay"]) byId(name).hidden = name !== screen;
}

function idStarting(start) {
  const ids = new Set(catalog.matches.map((match) => match.id).filter((id) => id.startsWith(start)));
  if (ids.size === 1) return [...ids][0];
  throw new Error(`${ids.size ? "More than one match" : "No match"} of this run has an id that starts with ${start}.`);
}

async function route() {
  const [mine, filters] = [++turn, wanted()];
  byId("waiting").hidden = true;
  const id = filters.get("match") && idStarting(filters.get("match"));
  const left = !id && onScreen.id;
  if (id) {
    await openMatch(id, mine);
  } else {
    onScreen = { id: null, as: null };
    showFilters(catalog);
    show("list");
  }
  const passing = filtered(catalog.matches, filters);
  for await (const [found, read] of filters.get("text") ? searched(passing, filters.get("text")) : [[passing, 1]]) {
    if (mine !== turn) return;
    if (id) showSteps(found, id);
    else showList(catalog, found, shown, read);
  }
  if (left) (byId(`row-${left}`) ?? byId("list").querySelector("h1")).focus();
}

function change(field) {
  // Other filters may mean nothing in another game, and a range means nothing for another score.
  const dependants = {
    game: ["role", "partner", "condition", "ending", "metric", "min", "max", "order"],
    metric: ["min", "max"],
  };
  const dropped = Object.fromEntries((dependants[field.name] ?? []).map((key) => [key, null]));
  history.replaceState(null, "", address({ ...dropped, [field.name]: field.value.split("\n") }));
  shown = PAGE;
  attempt(route);
}

function moveInList(by) {
  const rows = [...byId("rows").querySelectorAll("a")];
  rows[Math.max(0, rows.indexOf(document.activeElement) + by)]?.focus();
}

function nextPointOfView() {
  const current = byId("replay").querySelector(".viewpoints [aria-current]");
  (current.nextElementSibling ?? current.parentElement.querySelector("a")).click();
}

function search() {
  history.pushState(null, "", addressOf(null));
  onScreen.id = null;
  attempt(route);
  byId("filters").elements.text.focus();
}

const KEYS = {
  "/": search,
  j: () => (onScreen.id ? byId("next")?.click() : moveInList(1)),
  k: () => (onScreen.id ? byId("previous")?.click() : moveInList(-1)),
  v: () => onScreen.id && nextPointOfView(),
  Escape: () => onScreen.id && byId("back")?.click(),
};

addEventListener("keydown", (event) => {
  const typing = event.target.matches("select, input:not([type=checkbox])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
});

attempt(async () => {
  const form = byId("filters");
  let typed;
  catalog = await load("catalog");
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = ({ target }) => {
    if (target === typed?.target) clearTimeout(typed.timer);
    typed = { target, timer: setTimeout(change, target.matches("input") ? TYPING : 0, target) };
  };
  byId("more").onclick = () => {
    shown += PAGE;
    attempt(route);
  };
  addEventListener("hashchange", () => attempt(route));
  follow(catalog.version, async () => {
    catalog = await load("catalog");
    await attempt(route);
  });
  await route();
});
