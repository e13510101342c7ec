// The stock cases: the list to pick from, and each one's evidence.

import { verdictCard } from "./blocks.js";
import { $, el, fill, openDialog } from "./dom.js";
import { prose } from "./prose.js";
import { cases, say } from "./words.js";

export function openEvidence({ question, events }) {
  fill($("case-title"), prose(question));
  fill($("case-verdict"), verdictCard(events.at(-1)));
  openDialog("case-dialog");
}

export function showCases(pick) {
  const entry = (stock, index) =>
    el(
      "li",
      el(
        "button.pick",
        { id: `case-${index}`, onclick: () => pick(stock) },
        el("span", prose(stock.question)),
      ),
      el(
        "button",
        { "aria-describedby": `case-${index}`, onclick: () => openEvidence(stock) },
        say("evidence"),
      ),
    );
  fill($("case-list"), cases.map(entry));
}

export function markPlaying(stock) {
  $("case-list")
    .querySelectorAll(".pick")
    .forEach((button, index) => (button.ariaCurrent = cases[index] === stock));
}
