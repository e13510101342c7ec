// Painting the blocks that the server lays out: speech, exhibits and verdicts.

import { copyButton } from "./clipboard.js";
import { el } from "./dom.js";
import { markSeats } from "./prose.js";
import { language, say } from "./words.js";

const LABELS = ["verified", "unverified", "inconclusive"];
const STATUS_COLOURS = { current: "green", deprecated: "amber", absent: "rose", unknown: "slate" };

const toned = ({ tone }) => ({ [LABELS.includes(tone) ? "data-label" : "data-colour"]: tone });
export const plain = ({ spans = [] }) => spans.map(({ text }) => text).join("");

function inline({ spans = [] }, { seats = [] }) {
  return spans.map(({ text, bold, italic, code }) => {
    let node = code ? el("code", text) : markSeats(text, seats);
    if (italic) node = el("em", node);
    return bold ? el("strong", node) : node;
  });
}

/** A block's own line: its lead, then its words. */
function line(selector, block, context) {
  const words = inline(block, context);
  if (!block.lead && !words.length) return null;
  const lead = block.lead && [el("b", { lang: language }, block.lead), " "];
  return el(
    selector,
    { lang: context.lang, dir: "auto", "data-part": block.role, ...toned(block) },
    lead,
    words,
  );
}

/** It scrolls sideways, so the keyboard must be able to reach it. */
const listing = (text) => el("pre", { tabindex: 0, dir: "ltr" }, text);

/** A release that was read. The line between two is broken, since nothing there is proven. */
function release({ data, children }) {
  const [version, date, status] = children.map(plain);
  return el(
    "li",
    { "data-colour": STATUS_COLOURS[data.status] },
    el("b", version),
    el("span.tag", status),
    el("time", date),
  );
}

/** Excerpts of source go together at the end, where they can be folded away. */
function withEvidence({ role: part, children: blocks = [] }, context) {
  const isEvidence = ({ kind, role }) => kind === "evidence" || role === "archive";
  const evidence = paint(blocks.filter(isEvidence));
  const rest = blocks.filter((block) => !isEvidence(block));
  const folder = el(
    "details",
    { open: context.brief ? null : "" },
    el("summary", say(part === "history" ? "evidence_by_release" : "evidence")),
    el("div.text", evidence),
  );
  return [paint(rest, context), evidence.length > 0 && folder];
}

const PAINTERS = {
  paragraph: (block, context) => line("p", block, context),
  ruling: (block, context) => line("p.ruling", block, context),
  stance: (block, context) => line("p.stance", block, context),
  note: (block, context) => line("p.quiet", block, context),
  heading: (block, context) => line("p.heading", block, context),
  quotation: (block, context) => el("blockquote", paint(block.children, context)),

  section: (block, context) =>
    el(
      "section",
      { "data-part": block.role },
      block.lead && el(context.nested ? "h4" : "h3", block.lead),
      withEvidence(block, { ...context, nested: true }),
    ),

  list: ({ children = [], data }, context) =>
    el(
      data?.start == null ? "ul" : "ol",
      { start: data?.start },
      children.map((item) => el("li", other(item, context))),
    ),

  code(block, { passing }) {
    if (passing) return el("pre", { dir: "ltr" }, plain(block));
    const code = listing(plain(block));
    return el("div.code", el("div", el("span", block.data?.language), copyButton(code)), code);
  },

  table({ role, children: [head, ...rows] }, context) {
    if (role === "releases") return el("ol.timeline", rows.map(release));
    const heads = head.children.map((cell) => el("th", { scope: "col" }, inline(cell, context)));
    const cell = (one, column) =>
      el("td", { "data-head": heads[column]?.textContent }, el("span", inline(one, context)));
    const body = rows.map((row) => el("tr", { "data-part": row.role }, row.children.map(cell)));
    return el("table", el("thead", el("tr", heads)), el("tbody", { lang: context.lang }, body));
  },

  card: (block, context) =>
    el("div.card", toned(block), line("p", block, context), withEvidence(block, context)),

  question(block, context) {
    const act = (key, now) =>
      el("button", { onclick: () => context.onQuestion(block.data.text, now) }, say(key));
    return el(
      "div.question",
      { role: "group", "aria-label": plain(block) },
      line("p", block, context),
      context.onQuestion && el("p.actions", act("answer_it", false), act("debate_it", true)),
    );
  },

  quote(block, context) {
    if (context.passing) return el("p.cited", `📎 ${block.lead}`);
    const onclick = context.opener?.(block);
    return el(
      onclick ? "button.quote" : "p.quote",
      { ...toned(block), "data-part": block.role, onclick },
      el("q", { lang: context.lang }, inline(block, {})),
      el("cite", block.lead),
    );
  },

  evidence: (block) =>
    el("figure.source", el("figcaption", block.lead), plain(block) && listing(plain(block))),
};

const other = (block, context) => [line("p", block, context), paint(block.children, context)];

/**
 * `context` may hold the text's `lang`, the `seats` whose names are marked, `opener(quote)`, which gives
 * what a click on that quote does, and `onQuestion(text, now)`. What is `passing` gets no controls,
 * and what is `brief` has its evidence folded.
 */
export function paint(blocks = [], context = {}) {
  return blocks.map((block) => (PAINTERS[block.kind] ?? other)(block, context));
}

/** A verdict's heading is its `label` block, a kind that no model's text can have. */
export function verdictCard({ label, blocks }, context = {}) {
  const [head, ...rest] = blocks;
  const isSmallPrint = ({ role }) => role === "footnotes";
  const smallPrint = rest.filter(isSmallPrint).map(({ children }) => paint(children));
  const [ruling, ...parts] = rest.filter((block) => !isSmallPrint(block));
  const isStance = ({ kind }) => kind === "stance";
  const stances = paint(parts.filter(isStance));
  const body = parts.filter((block) => !isStance(block));
  return el(
    "article.verdict",
    { "data-label": label },
    el("header", el("h2", `${say("verdict")} · ${head.lead}`), el("p", plain(head))),
    el(
      "div.text",
      paint([ruling], context),
      stances.length > 0 && el("div.stances", stances),
      paint(body, context),
    ),
    smallPrint.length > 0 && el("footer", smallPrint),
  );
}
