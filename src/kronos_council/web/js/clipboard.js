// Copying. A page served over plain HTTP has no clipboard, and gets the text selected instead.

import { el, fill, icon } from "./dom.js";
import { say } from "./words.js";

const CONFIRMED_MS = 2000;

/** Resolves to whether the text of `node`, which is on show, was copied. */
export async function copy(node) {
  try {
    await navigator.clipboard.writeText(node.textContent);
    return true;
  } catch {
    getSelection().selectAllChildren(node);
    return false;
  }
}

export function copyButton(node) {
  const words = el("span", { "aria-live": "polite" }, say("copy"));
  const onclick = async () => {
    fill(words, say((await copy(node)) ? "copied" : "selected"));
    setTimeout(() => fill(words, say("copy")), CONFIRMED_MS);
  };
  return el("button.copy", { onclick }, icon("copy"), words);
}
