// The instruments: round, progress, time, tokens and cost. All but time follow the reader.

import { allowance } from "./allowance.js";
import { $ } from "./dom.js";
import { chamber, number, say, usageParts } from "./words.js";

const NOTHING = { input_tokens: 0, output_tokens: 0, cost_usd: 0, seconds: 0 };
let debate, usage, begun;

export const roundTitle = ({ round, phase }, of = "") =>
  `${say("round", { number: round + of })} · ${say(`phase_${phase}`)}`;

function showProgress(share) {
  $("stage").style.setProperty("--progress", share);
  $("progress").ariaValueNow = Math.round(share * 100);
  $("progress").textContent = `${Math.round(share * 100)}%`;
}

function showUsage(latest) {
  usage = latest;
  const parts = usageParts(usage);
  if (debate.kind === "case") Object.assign(parts, { time: "", tokens: say("no_model") });
  for (const [id, text] of Object.entries(parts)) $(id).textContent = text;
}

export const meters = {
  convened(event) {
    debate = event;
    begun = false;
    $("round").textContent = "";
    showProgress(0);
    showUsage(NOTHING);
  },

  round(event) {
    begun = true;
    $("round").textContent = roundTitle(event, `/${debate.rounds}`);
  },

  turn(event) {
    showProgress(event.progress);
    showUsage({ ...event.usage, seconds: Math.max(event.usage.seconds, usage.seconds) });
  },

  waiting: (event) => showUsage(event.usage),
  adjourned: (event) => showUsage(event.usage),

  verdict(event) {
    $("round").textContent = say("verdict");
    showProgress(1);
    showUsage(event.usage);
  },
};

/** Count a second of the models' work. Time in the queue or on a download is not theirs. */
export const tick = () => begun && showUsage({ ...usage, seconds: usage.seconds + 1 });

export function showLeftToday() {
  const { paused, debates_left_today: left } = allowance;
  const today =
    left == null || !chamber.can_convene ? "" : say("left_today", { count: number(left) });
  $("today").textContent = paused ? say("live_paused") : today;
}
