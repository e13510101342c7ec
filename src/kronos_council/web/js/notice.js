// The one notice above the stage: what happened, and the ways on.

import { allowance } from "./allowance.js";
import { $, el, fill, icon, name } from "./dom.js";
import { explain } from "./failures.js";
import { say } from "./words.js";

let shown = null;

export function clearNotice() {
  if ($("notice").contains(document.activeElement)) $("stage").focus({ preventScroll: true });
  shown = null;
  fill($("notice"));
}

/** `title` and `kept` are phrase keys, and an action is `[key, run]`, left out if `run` is false. */
export function showNotice(failure, details) {
  shown = { failure, ...details };
  fill($("notice"));
  refreshNotice();
  $("notice").scrollIntoView({ block: "nearest" });
}

/** Word it for the page's language, and for whether the chamber is paused now. */
export function refreshNotice() {
  if (!shown) return;
  const { failure, title, kept, actions = [] } = shown;
  if (failure.reason === "kill_switch" && !failure.past && !allowance.paused) return clearNotice();
  const buttons = actions
    .filter(([key, run]) => run && !(key === "resume" && allowance.paused))
    .map(([key, onclick], place) => el(place ? "button" : "button.primary", { onclick }, say(key)));
  const text = el(
    "div",
    el("h2", say(title)),
    el("p", explain(failure)),
    failure.detail && el("p.detail", el("b", say("for_owner")), " ", failure.detail),
    kept && el("p.quiet", say(kept)),
    buttons.length > 0 && el("p.actions", buttons),
  );
  const close = name(el("button.close", { onclick: clearNotice }, icon("close")), say("close"));
  const notice = el("div.notice", { "data-colour": "gold" }, text, close);
  // New buttons would lose the focus, and a click that had begun.
  if (!notice.isEqualNode($("notice").firstChild)) fill($("notice"), notice);
}
