// The transcript. It follows the newest words only while the reader is at its end.

import { figure } from "./art.js";
import { $, el, fill } from "./dom.js";
import { exhibit } from "./evidence.js";
import { roundTitle } from "./meters.js";
import { labelDebate, memberOf, prose, speech } from "./prose.js";
import { say } from "./words.js";

const scroll = $("transcript");
let debate;
let lastEnd = 0;
let words = null; // the paragraph of the turn in progress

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
  parent.append(...nodes.flat(Infinity));
  if (following) toEnd();
  $("latest").hidden = following;
}

const note = (text) => write(scroll, el("p.note.quiet", text));

function openTurn({ seat, round }) {
  const member = memberOf(debate, seat);
  const portrait = el("div.portrait", figure(member, debate.seats.indexOf(member)));
  const marks = {
    "data-colour": member.colour,
    "data-speaker": seat,
    "data-round": round,
    tabindex: -1,
  };
  words = el("p.words", { lang: debate.language, dir: "auto" });
  write(
    scroll,
    el(
      "div.turn",
      marks,
      portrait,
      el("p", el("b", member.name), " ", el("span.quiet", member.role)),
      words,
    ),
  );
}

export const transcript = {
  convened(event) {
    debate = event;
    words = null;
    labelDebate($("record-kind"), event);
    fill(
      scroll,
      el("p.subject", { lang: event.language, dir: "auto" }, prose(event.topic)),
      el("p.quiet", say(event.kind === "live" ? "explain_live" : "scripted")),
      event.follows && el("p.quiet", say("follows")),
      event.attachments.length > 0 &&
        el("p.quiet", say("attached", { names: event.attachments.join(", ") })),
    );
    $("latest").hidden = true;
    toEnd();
  },

  round: (event) => write(scroll, el("h3", roundTitle(event))),
  thinking: () => (words = null),

  said(event) {
    if (words) words.append(" ");
    else openTurn(event);
    write(words, speech(event, debate));
  },

  turn({ seat, failed }) {
    words = null;
    if (failed) note(`${say("missing")}: ${memberOf(debate, seat).name}`);
  },

  finding: (event) => write(scroll, exhibit(event)),
  notice: ({ text }) => note(text),
  resumed: ({ text }) => note(text),
  adjourned: () => note(say("adjourned")),
};

/** A turn that was broken off and resumed is in two parts, so the quote's words choose. */
export function jumpTo({ seat, round, text }) {
  const parts = [...scroll.querySelectorAll(`[data-round="${round}"]`)].filter(
    (node) => node.dataset.speaker === seat,
  );
  const turn =
    parts.find((part) => part.textContent.includes(text.replaceAll("`", ""))) ?? parts[0];
  turn?.focus({ preventScroll: true });
  turn?.scrollIntoView({ block: "nearest" });
}
