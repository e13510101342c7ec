// The verdict card. Its heading is chosen by `label` alone, so no model's text can stand there.

import { el } from "./dom.js";
import { claim, finding } from "./evidence.js";
import { memberOf, prose } from "./prose.js";
import { jumpTo } from "./transcript.js";
import { say, usageParts } from "./words.js";

const section = (key, ...content) => el("section", el("h3", say(key)), content);
const listed = (key, items, show) => items?.length > 0 && section(key, items.map(show));

function quote(cited, debate) {
  const text = el("q", { lang: debate.language }, prose(cited.text));
  if (cited.attachment)
    return el("p.quote", { "data-colour": "slate" }, text, el("cite", cited.attachment));
  const { name, colour } = memberOf(debate, cited.seat);
  const place = el("cite", `${name} · ${say("round", { number: cited.round })} →`);
  return el("button.quote", { "data-colour": colour, onclick: () => jumpTo(cited) }, text, place);
}

function opinion(verdict, debate, text) {
  const { side, changed, conditions, quotes, dropped_quotes, missing, models, usage } = verdict;
  const winner = side && memberOf(debate, side);
  const names = (ids) => ids.map((id) => memberOf(debate, id).name).join(", ");
  const stance = [
    winner ? say("sides_with", winner) : verdict.compromise && say("compromise"),
    changed !== null && say(changed ? "ruling_changes" : "ruling_stands"),
  ]
    .filter(Boolean)
    .join(" · ");
  return {
    stance: stance && el("p.side", { "data-colour": winner?.colour ?? "gold" }, stance),
    conditions:
      conditions.length > 0 &&
      section(
        "conditions",
        el(
          "ul.conditions",
          conditions.map((one) => text("li", one)),
        ),
      ),
    support: listed("quotes", quotes, (cited) => quote(cited, debate)),
    footnotes: [
      dropped_quotes > 0 && say("dropped_quotes", { count: dropped_quotes }),
      missing.length > 0 && `${say("missing")}: ${names(missing)}`,
      `${say("models")}: ${[...new Set(Object.values(models))].join(", ")}`,
      Object.values(usageParts(usage)).join(" · "),
    ],
  };
}

function computed({ claims = [], findings, read_on, overrode_majority, consensus }, debate) {
  const rule = consensus
    ? "consensus"
    : overrode_majority
      ? "overrode_majority"
      : "majority_stands";
  return {
    stance: claims.length > 0 && el("p.side", say(rule)),
    support: [
      listed("claims", claims, (one) => claim(one, debate, true)),
      listed("findings", findings, (one) => finding(one, !claims.length)),
    ],
    footnotes: [debate && say("scripted"), read_on && say("read_on", { date: read_on })],
  };
}

/** `debate` is the debate's `convened` event; a check has none. */
export function verdictCard(verdict, debate) {
  const text = (selector, words) =>
    el(selector, { lang: debate?.language, dir: "auto" }, prose(words));
  const parts =
    verdict.label === "unverified" ? opinion(verdict, debate, text) : computed(verdict, debate);
  const reasons = ["rationale", "dissent"]
    .filter((key) => verdict[key])
    .map((key) => section(key, text("p", verdict[key])));
  const footnotes = parts.footnotes.filter(Boolean);
  return el(
    "article.verdict",
    { "data-label": verdict.label },
    el(
      "header",
      el("h2", `${say("verdict")} · ${say(`label_${verdict.label}`)}`),
      el("p", say(`explain_${verdict.label}`)),
    ),
    el(
      "div",
      el("section", parts.stance, text("p.ruling", verdict.ruling)),
      parts.conditions,
      reasons.length > 0 && el("div.reasons", reasons),
      parts.support,
    ),
    footnotes.length > 0 &&
      el(
        "footer.quiet",
        footnotes.map((line) => el("p", line)),
      ),
  );
}
