// Saying why something did not go through, and what to do about it.

import { allowance } from "./allowance.js";
import { knows, language, say } from "./words.js";

// For these the server's own words name the particular cause.
const PARTICULAR = [
  "bad_input",
  "not_found",
  "too_large",
  "forbidden",
  "source_failed",
  "model_failed",
];
const UNITS = Object.entries({ day: 86_400, hour: 3600, minute: 60, second: 1 });

function when(seconds) {
  const [unit, length] = UNITS.find(([, span]) => seconds >= 2 * span) ?? UNITS.at(-1);
  return new Intl.RelativeTimeFormat(language).format(Math.ceil(seconds / length), unit);
}

export function whyPaused() {
  const { paused_until: until } = allowance;
  const style = { dateStyle: "medium", timeStyle: "short" };
  return until
    ? say("paused_until", { time: new Date(until).toLocaleString(language, style) })
    : say("why_kill_switch");
}

/** `past` is for an adjournment, which may be read long after its cause has gone. */
function why({ reason, cause, message, past }) {
  if (message && (cause || PARTICULAR.includes(reason))) return message;
  if (message && reason === "store_failed" && !past) return message;
  const key = [past && `was_${reason}`, `why_${reason}`].find(knows);
  return key ? say(key) : message || say("why_other");
}

export function explain(failure) {
  const { reason, past, retryAfter } = failure;
  if (reason === "kill_switch" && !past) return whyPaused();
  if (reason === "kill_switch")
    return `${why(failure)} ${allowance.paused ? whyPaused() : say("pause_lifted")}`;
  return why(failure) + (retryAfter > 0 ? ` ${say("retry", { when: when(retryAfter) })}` : "");
}
