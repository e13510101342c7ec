// The playback controls, by button and by key.

import { $, fill, icon, name } from "./dom.js";
import { preferences } from "./storage.js";
import { say } from "./words.js";

const SPEEDS = [1, 1.5, 2, 0.75];
const KEYS = {
  p: "pause",
  " ": "pause",
  n: "next",
  arrowright: "next",
  s: "speed",
  v: "skip",
  x: "stop",
};
let playback;

export const chosenSpeed = () => SPEEDS.find((speed) => speed === preferences.get("speed")) ?? 1;

export function showControls(current) {
  playback = current;
  const { id, stock, ambient, verdict, waiting, paused, pacer, record, connected } = playback;
  const over = Boolean(verdict) && !ambient;
  const playing = !over && !waiting && Boolean(id || stock);
  const focused = document.activeElement;
  const shown = {
    pause: playing,
    next: playing,
    speed: playing,
    skip: playing,
    stop: playing && Boolean(id),
    replay: over,
    read: over,
    evidence: playing && Boolean(stock),
  };
  for (const [button, visible] of Object.entries(shown)) $(button).hidden = !visible;
  if (focused.matches("#controls [hidden]")) $("stage").focus({ preventScroll: true });

  $("pause").dataset.icon = $("pause").dataset.name = paused ? "play" : "pause";
  name(fill($("pause"), icon($("pause").dataset.icon)), say($("pause").dataset.name));
  name(fill($("speed"), `${chosenSpeed()}×`), `${say("speed")} ${chosenSpeed()}×`);
  name($("stop"), say(record.mine && playback.live ? "stop" : "leave"));
  $("skip").ariaPressed = pacer.skipping;
  const condition = connected ? paused && "paused" : "reconnecting";
  fill($("condition"), condition && playing && say(condition));
  $("stage").classList.toggle("paused", paused && !over);
  $("stage").classList.toggle("decided", Boolean(verdict));
  $("stage").classList.toggle("folded", over || Boolean(waiting));
}

function onKey(event) {
  const { target, key, code } = event;
  const busy = target.closest("input, textarea, select, dialog, pre");
  if (busy || event.ctrlKey || event.metaKey || event.altKey) return;
  // Space keeps its usual meanings, except on the stage itself.
  if (key === " " && target !== $("stage")) return;
  // A Korean layout gives Hangul for the letter keys, and its IME `Process`: those go by their place.
  const typed = /^[ -~]+$/.test(key) && key !== "Process" ? key : code.slice(3);
  const button = $(KEYS[typed.toLowerCase()]);
  if (!button || button.hidden) return;
  event.preventDefault();
  button.click();
}

export function setUpControls() {
  document.addEventListener("keydown", onKey);
  $("pause").onclick = () => playback.pause(!playback.paused);
  $("next").onclick = () => playback.pacer.next();
  $("speed").onclick = () => {
    preferences.set("speed", SPEEDS[(SPEEDS.indexOf(chosenSpeed()) + 1) % SPEEDS.length]);
    playback.pacer.setSpeed(chosenSpeed());
    showControls(playback);
  };
  $("skip").onclick = () => {
    if (!playback.verdict) playback.pacer.skip(!playback.pacer.skipping);
    showControls(playback);
  };
  $("read").onclick = () => {
    $("verdict").focus({ preventScroll: true });
    $("verdict").scrollIntoView();
  };
}
