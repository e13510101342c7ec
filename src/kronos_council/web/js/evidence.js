// What published sources say: findings, claims, and the excerpts that they rest on.

import { el } from "./dom.js";
import { label, memberOf, prose } from "./prose.js";
import { say } from "./words.js";

const COLOURS = {
  current: "green",
  deprecated: "amber",
  absent: "rose",
  unknown: "slate",
  upheld: "green",
  overridden: "amber",
  dropped: "rose",
};

const chip = (kind, value) =>
  el("span.status", { "data-colour": COLOURS[value] }, say(`${kind}_${value}`));
const fact = (key, value) => value && el("p", el("span.quiet", `${say(key)}: `), value);
const labelOf = ({ status }) => (status === "unknown" ? "inconclusive" : "verified");

export const findingLabel = (finding) => label(labelOf(finding));

function source({ package: name, version, released, archive, sha256, file, line, excerpt }) {
  const place = [released, file && (line ? `${file}:${line}` : file)].filter(Boolean);
  return el(
    "figure.source",
    el(
      "figcaption",
      el("strong", `${name} ${version}`),
      place.map((part) => ` · ${part}`),
    ),
    excerpt && el("pre", excerpt),
    el("p", `${archive} · sha256 ${sha256}`),
  );
}

const sources = (evidence, open) =>
  evidence.length > 0 &&
  el("details", { open: open ? "" : null }, el("summary", say("evidence")), evidence.map(source));

export function finding(
  { spelling, meaning, status, reason, evidence, replacement, since, candidates },
  open,
) {
  const code = (text) => text && el("code", text);
  return el(
    "div.finding",
    el("header", code(spelling), chip("status", status)),
    el("p", prose(reason)),
    meaning !== spelling && fact("meaning", code(meaning)),
    fact("replacement", code(replacement)),
    fact("since", since),
    fact("candidates", code(candidates.join(", "))),
    sources(evidence, open),
  );
}

/** A finding inside a debate. It carries its own label, which says nothing of the ruling. */
export function exhibit(event) {
  const node = finding(event, false);
  node.classList.add("exhibit");
  node.dataset.label = labelOf(event);
  node.prepend(el("header", el("b", say("exhibit")), findingLabel(event)));
  return node;
}

export function claim({ seat, value, outcome, reason, evidence }, debate, open) {
  const { name, emoji, colour } = memberOf(debate, seat);
  return el(
    "div.finding",
    el(
      "header",
      el("b", { "data-colour": colour }, `${emoji} ${name}`),
      el("code", value),
      chip("claim", outcome),
    ),
    el("p", prose(reason)),
    sources(evidence, open),
  );
}
