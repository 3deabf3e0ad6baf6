// Which matches pass the filters. All state is in the address, so every screen can be linked to.
"use strict";

const SHELF = 2;
const EXCERPT = 70;

const wanted = () => new URLSearchParams(location.hash.slice(1));

// The present address with some keys changed. Those set to null are dropped.
function address(changes) {
  const next = wanted();
  for (const [key, value] of Object.entries(changes)) {
    next.delete(key);
    for (const one of [value].flat()) if (one !== null && one !== "") next.append(key, one);
  }
  return `#${next}`;
}

const addressOf = (id) => address({ match: id, as: null, event: null });
const scoreOf = (seat, metric) => seat.scores.find(([name]) => name === metric)?.[1] ?? null;

// Model, role, fouls and score must all hold for one and the same seat.
function seatsPassing(match, filters) {
  const [models, role, partner, foul, metric, min, max] = [
    filters.getAll("model"),
    ...["role", "partner", "foul", "metric", "min", "max"].map((key) => filters.get(key)),
  ];
  return match.seats.filter((seat) => {
    const score = metric && scoreOf(seat, metric);
    return (
      (!models.length || models.includes(seat.model)) &&
      (!role || seat.role === role) &&
      (!partner || match.seats.some((other) => other !== seat && other.model === partner)) &&
      (foul !== "yes" || seat.fouls > 0) &&
      (!metric || (score !== null && (!min || score >= Number(min)) && (!max || score <= Number(max))))
    );
  });
}

function filtered(matches, filters) {
  const found = [];
  for (const match of matches) {
    if (Boolean(match.fork) !== filters.has("forks")) continue;
    if (["game", "condition", "ending"].some((key) => filters.has(key) && filters.get(key) !== match[key])) continue;
    const seats = seatsPassing(match, filters);
    if (seats.length && (filters.get("foul") !== "no" || seats.every((seat) => !seat.fouls))) {
      found.push({ match, seats });
    }
  }
  const sign = { lowest: 1, highest: -1 }[filters.get("order")];
  const extreme = ({ seats }) => Math.min(...seats.map((seat) => sign * scoreOf(seat, filters.get("metric"))));
  return sign && filters.has("metric") ? found.sort((a, b) => extreme(a) - extreme(b)) : found;
}

// The text as it is typed, in any letter case.
const patternOf = (text) => new RegExp(`(${text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")})`, "iu");

const excerpts = { text: null, byMatch: new Map() };

// Reads the shelves that hold the `found` matches, and yields what has the text so far, and the share read.
async function* searched(found, text) {
  if (excerpts.text !== text) Object.assign(excerpts, { text, byMatch: new Map() });
  const [known, pattern] = [excerpts.byMatch, patternOf(text)];
  const unread = found.filter(({ match }) => !known.has(match.id));
  const shelves = [...new Set(unread.map(({ match }) => match.id.slice(0, SHELF)))];
  const hits = () => found.map((one) => ({ ...one, excerpt: known.get(one.match.id) })).filter((one) => one.excerpt);
  for (const [done, shelf] of shelves.entries()) {
    if (done % 8 === 0) yield [hits(), done / shelves.length];
    for (const [id, words] of Object.entries(await load(`shelf/${shelf}`))) {
      const at = words.search(pattern);
      known.set(id, at < 0 ? "" : words.slice(Math.max(0, at - EXCERPT), at + text.length + EXCERPT));
    }
  }
  yield [hits(), 1];
}

// Text with what was searched for marked.
function marked(text) {
  const sought = wanted().get("text");
  return sought ? text.split(patternOf(sought)).map((part, n) => (n % 2 ? el("mark", part) : part)) : text;
}
