// A debate and its follow-ups as one thread, which shows where the ruling changed.

import { $, el, fill, link } from "./dom.js";
import { label, prose } from "./prose.js";
import { unread } from "./storage.js";
import { say } from "./words.js";

function outcome({ id, state, ruling, changed }) {
  if (state !== "decided" || unread(id))
    return el("p.quiet", say(state === "decided" ? "unread" : state));
  const turn =
    changed != null &&
    el("b", { "data-colour": changed ? "orange" : "slate" }, say(changed ? "changed" : "stands"));
  return el("p", turn, " ", prose(ruling));
}

/** The debate that this one follows up, if the viewer may see it. */
export function earlierOf({ id, thread = [] }) {
  const follows = thread.find((debate) => debate.id === id)?.follows;
  return thread.find((debate) => debate.id === follows);
}

export function showThread({ id, verdict, record: { thread = [] }, goTo }) {
  const entry = (debate, place) => {
    const here = debate.id === id;
    // The record was read before this debate's verdict, which the playback alone may reveal.
    if (here && verdict) debate = { ...debate, ...verdict, state: "decided" };
    const earlier = earlierOf({ id: debate.id, thread });
    const branches = earlier && earlier !== thread[place - 1];
    return el(
      "li",
      { "aria-current": here ? "step" : null },
      here
        ? el("p", prose(debate.topic), " ", el("span.quiet", say("this_debate")))
        : link("a", `/d/${debate.id}`, () => goTo.debate(debate.id), prose(debate.topic)),
      branches && el("p.quiet", say("follows_this"), " ", prose(earlier.topic)),
      (verdict || !here) && outcome(debate),
    );
  };
  $("thread").hidden = thread.length < 2;
  fill(
    $("thread"),
    el("header", el("h2", say("thread")), label("unverified")),
    el("ol", thread.map(entry)),
  );
}
