// Keeps the report up to date while a run goes on, without losing the reader's place.
"use strict";

async function refreshReport() {
  const html = await (await ask("index.html")).text();
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("main");
  const stale = document.querySelector("main");
  const twins = (selector, name, carry) => {
    const key = (element) => `${element.closest("section").ariaLabel} ${element.closest(".game")?.id} ${name(element)}`;
    const old = new Map([...stale.querySelectorAll(selector)].map((element) => [key(element), element]));
    for (const element of fresh.querySelectorAll(selector)) {
      if (old.has(key(element))) carry(old.get(key(element)), element);
    }
  };
  const stops = (main) => [...main.querySelectorAll("a, summary")];
  const [focused, place] = [stops(stale).indexOf(document.activeElement), scrollY];
  twins("details", (details) => details.firstElementChild.textContent, (old, details) => (details.open = old.open));
  twins(".plot", (plot) => plot.ariaLabel, (old, plot) => plot.replaceWith(old));
  stale.replaceWith(fresh);
  stops(fresh)[focused]?.focus({ preventScroll: true });
  drawCharts();
  scrollTo(scrollX, place);
}

follow(document.querySelector("nav.menu").dataset.version, refreshReport);
