// Showing what was said: `inline code` as code, and the seats that are named in their colours.

import { el } from "./dom.js";
import { say } from "./words.js";

const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

export const memberOf = ({ seats, chair }, id) =>
  [...seats, chair].find((member) => member.id === id);

/** Splitting at a pattern with one group leaves its matches at the odd places. */
const decorate = (text, pattern, match, rest = (plain) => plain) =>
  text.split(pattern).map((part, index) => (index % 2 ? match(part) : rest(part)));

export function prose(text, seats = []) {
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
  const marked = (plain) => (names.length ? decorate(plain, named, mark) : plain);
  return decorate(text, /`([^`]+)`/, (code) => el("code", code), marked);
}

export const speech = ({ seat, text }, { seats }) =>
  prose(
    text,
    seats.filter(({ id }) => id !== seat),
  );

export const label = (kind) => el("span.label", { "data-label": kind }, say(`label_${kind}`));

/** Turn a standing label into a debate's: ⚡ for anything live, from its first moment. */
export function labelDebate(node, { kind }, caseWords = "label_case") {
  node.dataset.label = kind === "live" ? "unverified" : "case";
  node.textContent = kind ? say(kind === "live" ? "label_unverified" : caseWords) : "";
}
