// One debate or case being played: its events go through the pacer and out to the views.

import { meters, tick } from "./meters.js";
import { bookmarks } from "./storage.js";
import { Pacer } from "./pacer.js";
import { stage } from "./stage.js";
import { follow } from "./stream.js";
import { transcript } from "./transcript.js";
import { chamber } from "./words.js";

const AMBIENT_VERDICT_SECONDS = 8;

export class Playback {
  convened = null;
  verdict = null;
  paused = false;
  connected = true;
  #latest = {};
  #closing = new AbortController();

  /**
   * Plays the debate `id`, or the stock case `stock`. `ambient` is a case that nobody asked for;
   * `aside`, one that plays after a debate fell through; `unrecorded` leaves the transcript alone.
   * `onChange()` follows any change of state, `onEnd(failure)` the last event's time.
   */
  constructor(options) {
    Object.assign(this, options);
    this.pacer = new Pacer(chamber.pacing, (item) => this.#play(item));
  }

  start() {
    const { signal } = this.#closing;
    document.addEventListener("visibilitychange", () => this.pause(this.paused), { signal });
    this.pause(this.paused);
    if (this.id) this.#follow(signal);
    else if (this.stock)
      this.#queue([...this.stock.events, { type: "end" }].map((event) => ({ event })));
  }

  /** The stream stays connected meanwhile, so the models go on. */
  pause(paused) {
    this.paused = paused;
    if (paused) this.pacer.skip(false);
    this.pacer.hold(paused || document.hidden);
    this.onChange();
  }

  close() {
    this.#closing.abort();
    this.pacer.close();
  }

  async #follow(signal) {
    const read = bookmarks.get(this.id)?.read ?? 0;
    const ticker = setInterval(() => this.connected && !signal.aborted && tick(), 1000);
    const failure = await follow(this.id, {
      signal,
      onMessages: (messages) => signal.aborted || this.#queue(messages, read),
      onConnection: (connected) => {
        this.connected = connected;
        this.onChange();
      },
    }).catch((error) => error);
    clearInterval(ticker);
    if (!signal.aborted) this.#queue([{ event: { type: "end", failure } }]);
  }

  /** Events up to `read` were read before, and pass at once. */
  #queue(messages, read = 0) {
    this.pacer.add(
      messages.map(({ id, event }) => ({ id, event, dwell: id <= read ? 0 : this.#dwell(event) })),
    );
  }

  #dwell(event) {
    if (event.type === "verdict" && this.ambient) return AMBIENT_VERDICT_SECONDS;
    return event.type === "finding" ? chamber.pacing.min_dwell : (event.dwell ?? 0);
  }

  #play({ id, event, dwell }) {
    if (event.type === "end") return this.onEnd(event.failure ?? this.#adjournment());
    this.#latest = event;
    if (event.type === "convened") this.convened = event;
    if (event.type === "verdict") this.verdict = event;
    // A bubble on show is not read yet: a reload shows it again.
    if (id) bookmarks.set(this.id, { read: dwell ? id - 1 : id, decided: Boolean(this.verdict) });
    for (const view of this.unrecorded ? [stage, meters] : [stage, meters, transcript])
      view[event.type]?.(event, this);
    if (event === this.convened || event === this.verdict) this.onChange(event);
  }

  #adjournment() {
    const { type, code, public_reason, retry_after } = this.#latest;
    return type === "adjourned"
      ? { reason: code, message: public_reason, retryAfter: retry_after, adjourned: true }
      : null;
  }
}
