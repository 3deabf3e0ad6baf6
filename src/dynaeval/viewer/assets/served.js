// Where the data come from when `dynaeval view` serves them. filed.js is its twin for plain files.
"use strict";

const PAUSE = 1500;

async function ask(path, body) {
  const options = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => {
    throw new Error("The viewer has stopped. Start `dynaeval view` again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

const load = async (name) => (await ask(`data/${name}`)).json();

// Calls `refresh` whenever the store has changed. It rests five times as long as that took, so that
// watching a large run takes little from it.
async function follow(version, refresh) {
  const status = document.getElementById("connection");
  for (let rest = PAUSE; ; ) {
    await new Promise((resume) => setTimeout(resume, rest));
    if (document.hidden) continue;
    const start = performance.now();
    try {
      const latest = await load("version");
      if (latest !== version) await refresh();
      version = latest;
      status.textContent = "";
    } catch (error) {
      status.textContent = error.message;
    }
    rest = Math.max(PAUSE, 5 * (performance.now() - start));
  }
}
