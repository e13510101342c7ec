// The scene: who sits where, who has the floor, and the one bubble in the air.

import { figure } from "./art.js";
import { paint, plain } from "./blocks.js";
import { $, el, fill } from "./dom.js";
import { askerOf, label, labelDebate, memberOf, prose } from "./prose.js";
import { chamber, number, say } from "./words.js";

let debate;
let places = new Map();
let asker;
let heard = false;
let aside = false;

const plate = ({ name, role }) => el("div.plate", el("span.name", name), el("span.role", role));

function seatAll(seats, chair) {
  const bench = seats.map((seat, place) => el("li.seat", figure(seat, place), plate(seat)));
  places = new Map(seats.map((seat, place) => [seat.id, bench[place]]));
  places.set(chair.id, fill($("chair"), figure(chair), plate(chair)));
  [...seats, chair].forEach(({ id, colour }, place) => {
    places.get(id).dataset.colour = colour;
    places.get(id).style.setProperty("--at", id === chair.id ? 0.5 : (place + 0.5) / seats.length);
  });
  $("scene").style.setProperty("--seats", seats.length);
  fill($("seats"), bench);
}

function cast(part, ...ids) {
  for (const [id, place] of places) place.classList.toggle(part, ids.includes(id));
}

function bubble(member, body, tag) {
  // The stage's heading may be scrolled away, so after a failure every bubble says what it is.
  const tags = [aside && el("span.label", { "data-label": "case" }, say("label_aside")), tag];
  const header = el("header", `${member.emoji} ${member.name}`, el("span", member.role), tags);
  const node = el("div.bubble", { "data-colour": member.colour }, header, body);
  node.style.setProperty("--at", places.get(member.id).style.getPropertyValue("--at"));
  fill($("air"), node);
  cast("speaking", member.id);
  cast("thinking");
  cast("answered", ...[...node.querySelectorAll("mark")].map((mark) => mark.dataset.seat));
}

/** The page's own words on the proceedings, shown at the chair. */
const announce = (text, extra) => bubble(debate.chair, [el("p", text), extra]);
const spoken = (selector, content) => el(selector, { lang: debate.language, dir: "auto" }, content);

export const stage = {
  /** Seat the default panel, with nothing before it yet. */
  clear(words) {
    this.convened(
      { topic: say("motto"), seats: chamber.panels[0].seats, chair: chamber.chair },
      {},
    );
    announce(say(words));
  },

  convened(event, playback) {
    debate = event;
    asker = event.join && askerOf(playback);
    aside = playback.aside;
    heard = false;
    $("air").ariaLive = playback.ambient ? "off" : "polite";
    labelDebate($("kind"), event, aside ? "label_aside" : "label_case");
    fill($("topic"), prose(event.topic)).lang = event.language ?? "";
    seatAll(asker ? [...event.seats, asker] : event.seats, event.chair);
    // A screen reader hears the label before any speech.
    announce(say("convening"), event.kind && el("span.unseen", $("kind").textContent));
  },

  queued: ({ position }) => announce(say("queued", { position })),

  notice: ({ blocks }) => announce(plain(blocks[0])),

  progress({ step, done, total }) {
    const share = total ? ` ${number(Math.floor((done / total) * 100))}%` : "";
    const bar = el("progress", {
      "aria-label": say(`step_${step}`),
      max: total || null,
      value: total ? done : null,
    });
    // The figure changes many times a second, so it is updated in place and not read out.
    const shown = $("air").querySelector(`[data-step="${step}"]`);
    if (shown) fill(shown, el("small", share), bar);
    else
      announce(
        say(`step_${step}`),
        el("div.download", { "data-step": step, "aria-live": "off" }, el("small", share), bar),
      );
  },

  thinking({ seat, round }) {
    const member = memberOf(debate, seat);
    // The last words stay up while the next seat thinks.
    if (round === null) announce(say("weighing"));
    else if (!heard) announce(say("has_floor", { name: member.name }));
    cast("speaking");
    cast("thinking", seat);
  },

  said(event) {
    heard = true;
    const seats = debate.seats.filter(({ id }) => id !== event.seat);
    // A position's first line is its conclusion. The rest is for the transcript.
    const blocks = event.kind === "position" ? event.blocks.slice(0, 1) : event.blocks;
    const words = spoken("div.words", paint(blocks, { seats, passing: true }));
    bubble(memberOf(debate, event.seat), words);
  },

  waiting(_, { record }) {
    announce(say(record.mine ? "floor_yours" : "floor_theirs"));
    cast("thinking", asker.id);
  },

  resumed() {
    heard = false;
    announce(say("convening"));
  },

  remark({ text }, playback) {
    heard = true;
    if (!asker) seatAll([...debate.seats, (asker = askerOf(playback))], debate.chair);
    bubble(asker, spoken("div.words", el("p", prose(text))));
  },

  finding(event) {
    const words = [
      `${say("exhibit")}: `,
      el("code", event.spelling),
      ` · ${say(`status_${event.status}`)}`,
    ];
    bubble(
      debate.chair,
      el("p.clamp", words),
      label(event.status === "unknown" ? "inconclusive" : "verified"),
    );
  },

  verdict: (event) =>
    bubble(debate.chair, spoken("p.clamp", prose(event.ruling)), label(event.label)),
};
