// The scene: who sits where, who has the floor, and the one bubble in the air.

import { figure } from "./art.js";
import { $, el, fill } from "./dom.js";
import { findingLabel } from "./evidence.js";
import { label, labelDebate, memberOf, prose, speech } from "./prose.js";
import { chamber, number, say } from "./words.js";

let debate;
let places = new Map();
let heard = false;
let aside = false;

const plate = ({ name, role }) => el("div.plate", el("span.name", name), el("span.role", role));

function seatAll({ seats, chair }) {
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
const spoken = (selector, content) =>
  el(selector, { lang: debate.language, dir: "auto" }, content);

export const stage = {
  /** Seat the default panel, with nothing before it yet. */
  clear(words) {
    this.convened(
      { topic: say("motto"), seats: chamber.panels[0].seats, chair: chamber.chair },
      {},
    );
    announce(say(words));
  },

  convened(event, options) {
    debate = event;
    aside = options.aside;
    heard = false;
    $("air").ariaLive = options.ambient ? "off" : "polite";
    labelDebate($("kind"), event, aside ? "label_aside" : "label_case");
    fill($("topic"), prose(event.topic)).lang = event.language ?? "";
    seatAll(event);
    announce(say("convening"));
  },

  queued: ({ position }) => announce(say("queued", { position })),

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
    bubble(memberOf(debate, event.seat), spoken("p.words", speech(event, debate)));
  },

  finding(event) {
    const words = [
      `${say("exhibit")}: `,
      el("code", event.spelling),
      ` · ${say(`status_${event.status}`)}`,
    ];
    bubble(debate.chair, el("p.clamp", words), findingLabel(event));
  },

  verdict: (event) =>
    bubble(debate.chair, spoken("p.clamp", prose(event.ruling)), label(event.label)),
};
