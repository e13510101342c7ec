// The one box for a topic or a follow-up. Each place where it can stand keeps a draft of its own.

import { allowance } from "./allowance.js";
import { Failure, post } from "./api.js";
import { Attachments } from "./attachments.js";
import { $, el, fill, name } from "./dom.js";
import { whyPaused } from "./failures.js";
import { complain, onSubmit, submitOnEnter, words } from "./forms.js";
import { drafts } from "./storage.js";
import { chamber, dollars, knows, language, number, retention, say } from "./words.js";

const EXAMPLES = ["decision", "choice", "how", "term"];
const form = $("composer");
const box = $("question");
const filesByDraft = new Map(); // too large for the browser's storage
let place = { draft: "new" };
let quoted = null; // the worst case of the deep debate as it stands, once the asker has seen it

export const attachments = new Attachments(form, () => chamber.attachments);

const panelName = (panel) => (knows(`panel_${panel}`) ? say(`panel_${panel}`) : panel);

const typed = () => ({
  topic: box.value,
  deep: $("deep").checked,
  join: $("join").checked,
  panel: $("panel").value,
  packages: $("debate-packages").value,
});

/** What is set under Options, with whatever cannot be had here left out. */
function options() {
  const { deep, join, panel, packages } = typed();
  const chosen = {
    deep: chamber.deep && deep,
    join: chamber.keep_days !== 0 && join,
    panel: !place.follows && panel !== chamber.panels[0].name && panel,
    packages: words(packages).length > 0 && words(packages),
  };
  return Object.fromEntries(Object.entries(chosen).filter(([, value]) => value));
}

function showChoices() {
  const { deep, join, panel, packages = [] } = options();
  const chosen = [deep && say("deep"), join && say("joining"), panel && panelName(panel)];
  const summary = [...chosen, ...packages].filter(Boolean).join(" · ");
  fill($("chosen"), summary || say("options"));
  name($("more"), summary ? `${say("options")}: ${summary}` : say("options"));
  $("more").classList.toggle("set", Boolean(summary));
  fill($("send"), say(quoted ? "start" : place.follows ? "follow_submit" : "topic_submit"));
  fill($("estimate"), quoted && worstCase(quoted));
}

function worstCase({ worst_usd, worst_tokens, calls, notices }) {
  const values = { calls, tokens: number(worst_tokens), cost: dollars(worst_usd) };
  const key = worst_usd === null ? "worst_unpriced" : worst_usd ? "worst_cost" : "worst_free";
  return [el("b", say(key, values)), " ", [say("worst_work", values), ...notices].join(" ")];
}

export function showTerms() {
  const left = allowance.visitor_debates_left;
  const yours = left == null ? "" : ` ${say("left_hour", { count: left })}`;
  fill($("terms"), allowance.paused ? el("b", whyPaused()) : retention() + yours);
}

function changed() {
  quoted = null;
  drafts.set(place.draft, typed());
  complain(form);
  showChoices();
}

function write(text) {
  box.value = text;
  changed();
  box.focus();
  form.scrollIntoView({ block: "nearest" });
}

/** Take up a verdict's open question: `now`, unless that would send or lose a draft. */
export function takeUp(question, now) {
  const draft = box.value.trim();
  write(`${draft}\n\n${question}\n`.trimStart());
  if (now && !draft) form.requestSubmit();
}

/** Show the place's draft and what the chamber allows, in the page's language. */
export function showComposer() {
  const draft = drafts.get(place.draft) ?? { topic: place.topic ?? "" };
  const option = ({ name }) => new Option(panelName(name), name, false, name === draft.panel);
  const example = (kind) => {
    const text = say(`example_${kind}`);
    return el("li", el("button", { onclick: () => write(text) }, text));
  };
  box.value = draft.topic;
  $("deep").checked = draft.deep;
  $("join").checked = draft.join;
  $("debate-packages").value = draft.packages ?? "";
  fill($("panel"), chamber.panels.map(option));
  fill($("examples"), place.draft === "new" && EXAMPLES.map(example));
  name(box, say(place.follows ? "follow_name" : "topic_name"));
  box.placeholder = say(place.follows ? "follow_hint" : "topic_hint");
  const offered = {
    deep: chamber.deep,
    join: chamber.keep_days !== 0,
    panel: !place.follows && chamber.panels.length > 1,
    "debate-packages": chamber.packages?.length !== 0,
  };
  for (const [id, shown] of Object.entries(offered)) $(id).closest("label").hidden = !shown;
  form.hidden = !chamber.can_convene;
  $("closed").hidden = chamber.can_convene;
  if (!filesByDraft.has(place.draft)) filesByDraft.set(place.draft, []);
  attachments.files = filesByDraft.get(place.draft);
  attachments.show();
  quoted = null;
  complain(form);
  showChoices();
  showTerms();
}

function showOptions(open) {
  $("more").ariaExpanded = open;
  $("options").hidden = !open;
}

/** Stand in `slot`, with the draft named `draft` or else the text `topic`. `follows` is a debate's id. */
export function placeComposer(slot, where) {
  if (form.parentNode === slot && place.draft === where.draft) return;
  place = where;
  slot.append(form);
  showOptions(false);
  showComposer();
}

export function forgetDraft(draft) {
  drafts.set(draft, null);
  filesByDraft.delete(draft);
}

async function asked() {
  const topic = box.value.trim();
  const [count, limit] = [[...topic].length, chamber.max_topic_characters];
  const mistake = !topic
    ? say("no_topic")
    : count > limit && say("topic_too_long", { count: number(count), limit: number(limit) });
  if (mistake) throw new Failure({ reason: "bad_input", message: mistake });
  const files = await attachments.encoded();
  const standing = { locale: language, order: "in-turn", follow_up: place.follows };
  return { topic, attachments: files, ...options(), ...standing };
}

/** `onStart(id)` follows a debate's start. `onRefusal(failure)` may throw it, to show it here. */
export function setUpComposer({ onStart, onRefusal }) {
  submitOnEnter(box);
  form.oninput = changed;
  $("more").onclick = () => showOptions($("options").hidden);
  onSubmit(form, async () => {
    const [{ draft }, text] = [place, typed()];
    const request = await asked();
    if (request.deep && !quoted) {
      const estimate = await post("estimate", request);
      if (JSON.stringify(text) === JSON.stringify(typed())) quoted = estimate;
      showChoices();
      $("estimate").scrollIntoView({ block: "nearest" });
      return; // not the scroll's promise, which would keep the form busy
    }
    const started = await post("debates", request).catch(onRefusal);
    if (!started) return;
    // What was typed goes with its debate, and comes back if that falls through.
    drafts.set(`again:${started.id}`, text);
    filesByDraft.set(`again:${started.id}`, request.attachments);
    forgetDraft(draft);
    place = {};
    onStart(started.id);
  });
}
