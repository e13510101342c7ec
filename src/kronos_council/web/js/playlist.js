// What is on the stage: the ambient loop, a picked case or a debate, and the way back from each.

import { get, post } from "./api.js";
import { Composer } from "./composer.js";
import { chosenSpeed, showControls } from "./controls.js";
import { markPlaying, openEvidence } from "./cases.js";
import { $, fill } from "./dom.js";
import { meters, showAllowance } from "./meters.js";
import { bookmarks } from "./storage.js";
import { clearNotice, showNotice } from "./notice.js";
import { showSharing } from "./sharing.js";
import { Playback } from "./playback.js";
import { stage } from "./stage.js";
import { verdictCard } from "./verdict.js";
import { cases, language, say } from "./words.js";

const MISTAKES = ["bad_input", "too_large"]; // the typist can mend these, so they show at the box
let playback = null;
let recorded = null; // the id of the debate in the transcript, which ambient cases never overwrite
let typed = null; // the debate last convened here: its id, its topic and the box that it came from
let stopping = null; // the request to stop, which a resume must not overtake
let caseIndex = 0;

const topicBox = new Composer($("convene"), { words: "topic", panels: true, send: convene });
const followUpBox = new Composer($("follow-up"), { words: "follow", send: followUp });
export const composers = [followUpBox, topicBox];

function play(options, onEnd = () => {}) {
  playback?.close();
  fill($("verdict"));
  const current = new Playback({
    ...options,
    onEnd,
    onChange: (event) => current === playback && show(event),
  });
  playback = current;
  if (!options.stock) {
    stage.clear(options.id ? "convening" : "idle");
    meters.convened({});
  }
  markPlaying(options.stock);
  current.pacer.setSpeed(chosenSpeed());
  current.start();
  return current;
}

function show(event) {
  const { id, ambient, convened, verdict, mine, unrecorded } = playback;
  if (event && !unrecorded) {
    recorded = id ?? null;
    showSharing(playback, Boolean(verdict));
  }
  if (event?.type === "verdict" && !ambient) {
    fill($("verdict"), verdictCard(verdict, convened));
    if (id && typed?.id === id) typed.composer.clear(typed.topic);
    if (id) showAllowance();
  }
  document.title = `${id && convened ? convened.topic.slice(0, 80) : say("chronopolis")} · Kronos Council`;
  $("convene").hidden = Boolean(id) && !verdict;
  $("follow-up").hidden = !(mine && verdict?.label === "unverified");
  showControls(playback);
}

function ambient({ aside = false, paused = false } = {}) {
  const stock = cases[caseIndex % cases.length];
  play({ stock, ambient: true, aside, paused, unrecorded: Boolean(recorded) }, () => {
    caseIndex += 1;
    ambient(playback);
  });
}

function go(path) {
  if (location.pathname !== path) history.pushState(null, "", path);
  clearNotice();
  scrollTo(0, 0);
  $("stage").focus({ preventScroll: true });
}

function watch(id, { mine = false, paused = false } = {}) {
  const current = play({ id, mine, paused }, (failure) => failure && fallBack(failure));
  get(`debates/${id}`).then(
    (summary) => {
      current.mine = summary.mine;
      current.onChange();
    },
    () => {}, // the stream reports a debate that cannot be had
  );
}

const offerToResume = (id) => ({ words: "resume", run: () => resume(id) });

/** Leave a debate that has no verdict: its transcript stays, and the stage returns to ambient. */
function fallBack(failure) {
  const { id, convened, mine } = playback;
  if (convened) showSharing(playback, failure.adjourned);
  ambient({ aside: true });
  if (mine && convened && !topicBox.box.value && !convened.follows)
    topicBox.box.value = convened.topic;
  const kept = convened && "kept_speech";
  if (failure.reason === "lost") {
    const action = { words: "reconnect", run: () => open(id) };
    showNotice(failure, { title: "title_lost", kept, action });
  } else {
    const title = convened ? "title_adjourned" : "title_refused";
    showNotice(failure, { title, kept, action: mine && convened && offerToResume(id) });
  }
  showAllowance();
}

function refuse(failure, details) {
  // A verdict left on show could be taken for the answer to the refused topic.
  ambient({ aside: true });
  showNotice(failure, { title: "title_refused", ...details });
  showAllowance();
}

async function begin(fields, composer) {
  const { id } = await post("debates", { ...fields, locale: language, order: "in-turn" });
  typed = { id, topic: fields.topic, composer };
  open(id, { mine: true });
  showAllowance();
}

async function convene(fields) {
  await begin(fields, topicBox).catch((failure) => {
    if (MISTAKES.includes(failure.reason)) throw failure;
    refuse(failure, { kept: "kept_topic" });
  });
}

function followUp(fields) {
  return begin({ ...fields, follow_up: playback.id }, followUpBox);
}

function open(id, options) {
  go(`/d/${id}`);
  watch(id, options);
}

export function replay(id) {
  if (bookmarks.get(id)?.decided) bookmarks.set(id, null);
  open(id);
}

export async function resume(id) {
  try {
    await stopping;
    // The models run ahead of the reader: a debate stopped here may already have its verdict.
    if ((await get(`debates/${id}`)).state === "adjourned") await post(`debates/${id}/resume`);
    open(id, { mine: true });
  } catch (failure) {
    refuse(failure, { action: failure.reason !== "not_found" && offerToResume(id) });
  }
}

function stop() {
  if (!playback.mine) return home();
  // If this does not get through, the server stops a debate that nobody watches by itself.
  stopping = post(`debates/${playback.id}/stop`).catch(() => {});
  fallBack({ reason: "stopped" });
}

export function pick(stock) {
  go("/");
  caseIndex = cases.indexOf(stock);
  play({ stock });
}

export function home() {
  go("/");
  route();
}

export function forget(id) {
  if (id === recorded || id === playback.id) home();
}

/** Play what the address names. */
export function route() {
  const id = location.pathname.match(/^\/d\/([^/]+)/)?.[1];
  recorded = null;
  clearNotice();
  if (id) watch(id);
  else ambient();
}

/** Play the same thing again in the page's new language. */
export function playAgain() {
  const { id, stock, paused } = playback;
  if (id) watch(id, playback);
  else if (playback.ambient) ambient(playback);
  else play({ stock: cases.find((other) => other.id === stock.id), paused });
}

$("stop").onclick = stop;
$("replay").onclick = () => (playback.id ? replay(playback.id) : pick(playback.stock));
$("evidence").onclick = () => openEvidence(playback.stock);
