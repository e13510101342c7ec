// One line of text: `inline code` as code, the seats that it names in their colours, and labels.

import { el } from "./dom.js";
import { say } from "./words.js";

// As in Markdown, a run of backticks is closed only by a run of the same length.
const CODE = /(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/;

const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

export const memberOf = ({ seats, chair }, id) =>
  [...seats, chair].find((member) => member.id === id);

/** No seat's id can be this one. The colour is one that no seat wears, if any is left. */
export function askerOf({ convened: { seats }, record }) {
  const colour = ["orange", "teal", "rose"].find((one) => !seats.some((s) => s.colour === one));
  const name = say(record.mine ? "you" : "guest");
  return { id: "@asker", name, role: say("asker"), emoji: "🙋", colour: colour ?? "slate" };
}

/** For text that comes with no blocks, such as a topic. */
export const prose = (text) =>
  text
    .split(CODE)
    .map((part, index) =>
      index % 3 === 2 ? el("code", part.replace(/^ (.+) $/, "$1")) : index % 3 === 0 && part,
    );

export function markSeats(text, seats) {
  if (!seats.length) return text;
  const names = seats.map((seat) => seat.name).sort((a, b) => b.length - a.length);
  // A Korean particle follows a name with no space, so only a Latin letter or a digit extends one.
  const named = new RegExp(
    `(?<![\\p{L}\\p{N}])(${names.map(literal).join("|")})(?![A-Za-z0-9])`,
    "u",
  );
  const mark = (name) => {
    const { id, colour } = seats.find((seat) => seat.name === name);
    return el("mark", { "data-seat": id, "data-colour": colour }, name);
  };
  return text.split(named).map((part, index) => (index % 2 ? mark(part) : part));
}

export const label = (kind) => el("span.label", { "data-label": kind }, say(`label_${kind}`));

/** Turn a standing label into a debate's: ⚡ for anything live, from its first moment. */
export function labelDebate(node, { kind }, caseWords = "label_case") {
  node.dataset.label = kind === "live" ? "unverified" : "case";
  node.textContent = kind ? say(kind === "live" ? "label_unverified" : caseWords) : "";
}
