// The transcript. It follows the newest words only while the reader is at its end.

import { figure } from "./art.js";
import { paint } from "./blocks.js";
import { $, el, fill, link } from "./dom.js";
import { roundTitle } from "./meters.js";
import { askerOf, labelDebate, memberOf, prose } from "./prose.js";
import { openFile } from "./source-file.js";
import { earlierOf } from "./thread.js";
import { cases, say } from "./words.js";

const scroll = $("transcript");
let debate;
let lastEnd = 0;
let afterAdjournment = false; // Going on after the asker's turn is no news.
let words = null; // the text of the turn in progress

const atEnd = () => scroll.scrollHeight - scroll.scrollTop - scroll.clientHeight < 32;
// The end also moves when the pane is resized; only scrolling back means that the reader left it.
const follows = () => atEnd() || scroll.scrollTop >= lastEnd;

function toEnd() {
  scroll.scrollTop = scroll.scrollHeight;
  lastEnd = scroll.scrollTop;
}

new ResizeObserver(() => follows() && toEnd()).observe(scroll);
scroll.onscroll = () => atEnd() && ($("latest").hidden = true);
$("latest").onclick = () => {
  toEnd();
  scroll.focus();
};

function write(parent, ...nodes) {
  const following = follows();
  parent.append(...nodes.flat(Infinity).filter(Boolean));
  if (following) toEnd();
  $("latest").hidden = following;
}

const note = (...content) => write(scroll, el("div.note", content));

export const speaker = ({ seats }, member, tag = "p") => [
  el("div.portrait", figure(member, seats.indexOf(member))),
  el(`${tag}.speaker`, el("b", member.name), " ", el("span.quiet", member.role)),
];

function openTurn(member, round) {
  const marks = {
    "data-colour": member.colour,
    "data-speaker": member.id,
    "data-round": round,
    tabindex: -1,
  };
  words = el("div.words.text", { lang: debate.language });
  write(scroll, el("div.turn", marks, speaker(debate, member), words));
}

/** A turn that was broken off and resumed is in two parts, so the quote's words choose. */
function jumpTo({ seat, round, text }) {
  const parts = [...scroll.querySelectorAll(`[data-round="${round}"]`)].filter(
    (node) => node.dataset.speaker === seat,
  );
  const turn =
    parts.find((part) => part.textContent.includes(text.replaceAll("`", ""))) ?? parts[0];
  turn?.querySelector("details")?.setAttribute("open", "");
  turn?.focus({ preventScroll: true });
  turn?.scrollIntoView({ block: "nearest" });
}

/** For `paint`: a quote leads to its turn, or to its file for those who may see that. */
export function quoting({ id, record }) {
  const opener = ({ data: quote, lead }) => {
    if (quote.seat && !quote.attachment) return () => jumpTo(quote);
    return quote.attachment && record.mine && record.stored ? () => openFile(id, quote, lead) : null;
  };
  return { opener };
}

function speech(event, playback) {
  const seats = debate.seats.filter(({ id }) => id !== event.seat);
  const [first, ...rest] = paint(event.blocks, { ...quoting(playback), seats });
  if (!words) openTurn(memberOf(debate, event.seat), event.round);
  // Bubbles cut one paragraph, which is joined again here.
  const last = words.lastElementChild;
  if (event.kind === "speech" && last?.matches("p:not([class])"))
    write(last, " ", [...first.childNodes]);
  else write(words, first);
  const folded = event.kind === "position" && rest.length > 0;
  write(
    words,
    folded ? el("details", el("summary", say("read_whole")), el("div.text", rest)) : rest,
  );
}

export const transcript = {
  convened(event, { record, goTo }) {
    debate = event;
    words = null;
    labelDebate($("record-kind"), event);
    const earlier = earlierOf(record);
    const stock = cases.find(({ id }) => id === event.offered_case);
    const pointer = (key, href, follow, text) =>
      el("p.quiet", say(key), " ", link("a", href, follow, prose(text)));
    fill(
      scroll,
      el("p.subject", { lang: event.language, dir: "auto" }, prose(event.topic)),
      el("p.quiet", say(event.kind === "live" ? "explain_live" : "scripted")),
      earlier
        ? pointer("follows_this", `/d/${earlier.id}`, () => goTo.debate(earlier.id), earlier.topic)
        : event.follows && el("p.quiet", say("follows")),
      record.redacted && el("p.quiet", say("redacted")),
      stock && pointer("case_offered", "/", () => goTo.case(stock), stock.question),
      event.attachments.length > 0 &&
        el("p.quiet", say("attached", { names: event.attachments.join(", ") })),
    );
    $("latest").hidden = true;
    toEnd();
  },

  round: (event) => write(scroll, el("h3", roundTitle(event))),
  thinking: () => (words = null),
  said: speech,

  remark({ text, round }, playback) {
    openTurn(askerOf(playback), round);
    write(words, el("p.remark", { dir: "auto" }, prose(text)));
    words = null;
  },

  turn({ seat, failed }) {
    words = null;
    if (failed) note(`${say("missing")}: ${memberOf(debate, seat).name}`);
  },

  finding: ({ blocks }) => write(scroll, el("div.exhibit.text", paint(blocks, { brief: true }))),
  notice: ({ blocks }) => note(paint(blocks)),
  resumed: ({ blocks }) => afterAdjournment && note(paint(blocks)),
  waiting: () => (afterAdjournment = false),

  adjourned() {
    afterAdjournment = true;
    note(say("adjourned"));
  },
};
