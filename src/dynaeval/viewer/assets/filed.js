// Where the data come from in plain files: each is a script that calls `receive`.
"use strict";

function receive(json) {
  document.currentScript.received = JSON.parse(json);
}

function load(name) {
  const script = Object.assign(document.createElement("script"), { src: `dynaeval-data/${name}.js` });
  return new Promise((resolve, reject) => {
    script.onload = () => resolve(script.received);
    script.onerror = () => reject(new Error(`dynaeval-data/${name}.js is missing. Copy the whole folder.`));
    document.head.append(script);
  }).finally(() => script.remove());
}

// Files never change.
function follow() {}
