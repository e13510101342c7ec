// What is on the stage: the ambient loop, a picked case or a debate, and the way back from each.

import { refreshAllowance } from "./allowance.js";
import { get, post } from "./api.js";
import { markPlaying } from "./cases.js";
import { forgetDraft } from "./composer.js";
import { chosenSpeed } from "./controls.js";
import { $ } from "./dom.js";
import { openModelHelp } from "./first-run.js";
import { meters } from "./meters.js";
import { clearNotice, showNotice } from "./notice.js";
import { Playback } from "./playback.js";
import { showScreen } from "./screen.js";
import { showSharing } from "./sharing.js";
import { stage } from "./stage.js";
import { bookmarks, unread } from "./storage.js";
import { cases, chamber } from "./words.js";

const STOP_PATIENCE_MS = 8000;
// Waiting mends none of these, so they show at the box.
const MISTAKES = [
  "bad_input",
  "too_large",
  "forbidden",
  "not_found",
  "source_failed",
  "model_failed",
];

export let playback = null;
let fallen = null; // the debate with no verdict, which keeps the transcript while cases play
let caseIndex = 0;

function play(options) {
  playback?.close();
  const current = new Playback({
    ...options,
    onChange: (event) => current === playback && showScreen(current, event, fallen),
    goTo: { debate: open, case: pick },
    onFailure: fallBack,
    onResumed: playAgain,
  });
  playback = current;
  if (!options.stock) {
    stage.clear(options.id ? "convening" : "idle");
    meters.convened({});
  }
  markPlaying(options.ambient ? null : options.stock);
  current.pacer.setSpeed(chosenSpeed());
  current.start();
}

function ambient({ aside = false, paused = false } = {}) {
  const onEnd = () => {
    caseIndex += 1;
    ambient(playback);
  };
  play({ stock: cases[caseIndex % cases.length], ambient: true, aside, paused, onEnd });
}

function watch(id, { record = {}, live = false } = {}) {
  fallen = null;
  play({ id, record, live, paused: bookmarks.get(id)?.paused ?? false });
}

function go(path) {
  if (location.pathname !== path) history.pushState(null, "", path);
  fallen = null;
  clearNotice();
  scrollTo(0, 0);
  $("stage").focus({ preventScroll: true });
}

/** Leave a debate that has no verdict: its transcript stays, and the stage returns to ambient. */
function fallBack(failure) {
  const { id, convened, record } = playback;
  const gone = failure.reason === "not_found";
  fallen = gone ? null : playback;
  if (convened) showSharing(playback, failure.past);
  ambient({ aside: true });
  refreshAllowance();
  if (gone) return showNotice({ reason: "gone" }, { title: "title_gone" });
  if (!failure.past)
    return showNotice(failure, {
      title: "title_lost",
      kept: record.stored && "kept_place",
      actions: [["reconnect", () => open(id)]],
    });
  const actions = [
    ["resume", record.mine && record.stored && chamber.can_convene && (() => resume(id))],
    ["other_model", chamber.owner && failure.cause && openModelHelp],
  ];
  showNotice(failure, { title: "title_adjourned", kept: convened && "kept_speech", actions });
}

/** A debate was not started. Where there is no mistake to mend, a notice says why. */
export async function refused(failure) {
  if (MISTAKES.includes(failure.reason) || !playback.ambient) throw failure;
  await refreshAllowance();
  ambient({ aside: true });
  showNotice(failure, { title: "title_refused", kept: "kept_topic" });
}

export function started(id) {
  go(`/d/${id}`);
  watch(id, { record: { mine: true }, live: true });
  refreshAllowance();
}

/** Go to a debate's record: to its verdict, unless this tab is part-way through it. */
export function open(id) {
  const partWay = unread(id);
  go(`/d/${id}`);
  watch(id);
  if (!partWay) playback.pacer.skip(true);
}

export function replay() {
  const { id, stock } = playback;
  if (stock) return pick(stock);
  bookmarks.set(id, null);
  go(`/d/${id}`);
  watch(id);
}

/** Go on with a debate. It throws a Failure if the server will not. */
export async function carryOn(id, remark) {
  await post(`debates/${id}/resume`, remark && { remark });
  bookmarks.set(id, { ...bookmarks.get(id), paused: false });
  started(id);
}

export function resume(id) {
  carryOn(id).catch(async (failure) => {
    await refreshAllowance();
    const again = failure.reason !== "not_found" && (() => resume(id));
    showNotice(failure, { title: "title_refused", actions: [["resume", again]] });
  });
}

function toEnd() {
  clearNotice();
  playback.pause(false);
  playback.pacer.skip(true);
}

/** The models run ahead of the reader, so only the server knows what was left to stop. */
export async function stop() {
  const stopping = playback;
  const { id, record, live } = stopping;
  if (!record.mine || !live) return home();
  stopping.pause(true);
  const signal = AbortSignal.timeout(STOP_PATIENCE_MS);
  const outcome = await post(`debates/${id}/stop`, null, { signal })
    .then(() => get(`debates/${id}`, null, { signal }))
    .catch((failure) => ({ failure }));
  if (playback !== stopping) return;
  if (outcome.failure) {
    const actions = [["try_again", stop]];
    showNotice(outcome.failure, { title: "title_not_stopped", kept: "stops_itself", actions });
  } else if (outcome.state === "decided") {
    showNotice({ reason: "finished" }, { title: "title_finished", actions: [["skip", toEnd]] });
  } else toEnd();
}

export function pick(stock) {
  go("/");
  caseIndex = cases.indexOf(stock);
  play({ stock });
}

export function home() {
  go("/");
  ambient();
}

export function forget(id) {
  for (const draft of ["after", "again", "remark"]) forgetDraft(`${draft}:${id}`);
  if (id === (fallen ?? playback).id) home();
  else if (playback.id) playAgain(); // It may have been part of this thread.
}

/** Play what the address names. */
export function route() {
  const id = location.pathname.match(/^\/d\/([^/]+)/)?.[1];
  fallen = null;
  clearNotice();
  if (id) watch(id);
  else ambient();
}

/** Play the same thing from the same place, as the server tells it now. */
export function playAgain() {
  const { id, stock, paused, verdict } = fallen ?? playback;
  if (id) return watch(id, fallen ?? playback);
  if (playback.ambient) return ambient(playback);
  play({ stock: cases.find((other) => other.id === stock.id), paused });
  if (verdict) playback.pacer.skip(true);
}
