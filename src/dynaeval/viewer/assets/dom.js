// Builds elements. Strings only ever become text nodes, so nothing that was written can become markup.
"use strict";

// What could steer a terminal once copied, or reorder or hide the text around it.
const CONTROL = /\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

const byId = (id) => document.getElementById(id);

function visible(text) {
  return String(text).replace(CONTROL, (letter) => {
    const code = letter.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

// As in el("a.quiet", { href }, "text", child). Nested lists are flattened, and false and null left out.
function el(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (parts[0]?.constructor === Object) Object.assign(element, parts.shift());
  return fill(element, parts);
}

function fill(element, ...parts) {
  element.replaceChildren();
  for (const part of parts.flat(Infinity)) {
    if (part || part === 0) element.append(part instanceof Node ? part : visible(part));
  }
  return element;
}

const counted = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;

// Runs `work`, and shows what went wrong in it, if anything.
async function attempt(work) {
  try {
    await work();
    byId("trouble").hidden = true;
  } catch (error) {
    fill(byId("trouble"), error.message).hidden = false;
  }
}
