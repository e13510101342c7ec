// One debate or case being played: its events go through the pacer and out to the views.

import { plain } from "./blocks.js";
import { meters, tick } from "./meters.js";
import { Pacer } from "./pacer.js";
import { positions } from "./positions.js";
import { stage } from "./stage.js";
import { bookmarks } from "./storage.js";
import { awaitNews, follow } from "./stream.js";
import { transcript } from "./transcript.js";
import { chamber } from "./words.js";

const AMBIENT_VERDICT_SECONDS = 8;

export class Playback {
  /** What the server says of the debate, and of what this viewer may do with it. */
  record = {};
  convened = null;
  verdict = null;
  /** The event with which the council gave the asker the floor, while it waits. */
  waiting = null;
  /** It was still running when this tab came to it. */
  live = false;
  paused = false;
  connected = true;
  #latest = {};
  #latestId = 0;
  /** Events up to this one were read before. They pass at once, and leave the bookmark alone. */
  #read = 0;
  #closing = new AbortController();

  /**
   * Plays the debate `id`, or the stock case `stock`. `ambient` is a case that nobody asked for,
   * which leaves the transcript alone; `aside`, one that plays after a debate fell through.
   * `onChange(event)` follows any change of state, and `onFailure(failure)` or else `onEnd()` the
   * last event's time, and `onResumed()` the reply of an asker who is someone else.
   * `goTo.debate(id)` and `goTo.case(stock)` put something else on the stage.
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
    if (this.convened) this.#remember({ paused });
    if (paused) this.pacer.skip(false);
    this.pacer.hold(paused || document.hidden);
    this.onChange();
  }

  close() {
    this.#closing.abort();
    this.pacer.close();
  }

  #remember(place) {
    if (this.id) bookmarks.set(this.id, { ...bookmarks.get(this.id), ...place });
  }

  async #follow(signal) {
    this.#read = bookmarks.get(this.id)?.read ?? 0;
    const ticker = setInterval(() => this.connected && !signal.aborted && tick(), 1000);
    const failure = await follow(this.id, {
      signal,
      onRecord: (record) => {
        this.record = record;
        this.live ||= record.state === "running";
      },
      onMessages: (messages) => signal.aborted || this.#queue(messages),
      onConnection: (connected) => {
        this.connected = connected;
        this.onChange();
      },
    }).catch((error) => error);
    clearInterval(ticker);
    if (!signal.aborted) this.#queue([{ event: { type: "end", failure } }]);
  }

  #queue(messages) {
    this.pacer.add(messages.map((message) => ({ ...message, dwell: this.#dwell(message) })));
  }

  #dwell({ id, event }) {
    if (id <= this.#read) return 0;
    if (event.type === "verdict" && this.ambient) return AMBIENT_VERDICT_SECONDS;
    return event.type === "finding" ? chamber.pacing.min_dwell : (event.dwell ?? 0);
  }

  #play({ id, event, dwell }) {
    if (event.type === "end") return this.#end(event.failure);
    this.#latest = event;
    if (id) this.#latestId = id;
    if (event.type === "convened") this.convened = event;
    if (event.type === "verdict") this.verdict = event;
    // A bubble on show is not read yet: a reload shows it again.
    if (id > this.#read)
      this.#remember({ read: dwell ? id - 1 : id, decided: Boolean(this.verdict) });
    for (const view of this.ambient ? [stage, meters] : [stage, meters, transcript, positions])
      view[event.type]?.(event, this);
    if (event === this.convened || event === this.verdict) this.onChange(event);
  }

  #end(failure) {
    const last = this.#latest;
    if (failure) this.onFailure(failure);
    else if (last.type === "adjourned") this.onFailure(this.#adjournment(last));
    else if (last.type === "waiting") this.#wait(last);
    else this.onEnd?.();
  }

  #wait(event) {
    this.onChange((this.waiting = event));
    if (!this.record.mine) awaitNews(this.id, this.#latestId, this.#closing.signal, this.onResumed);
  }

  #adjournment({ code, cause, blocks, retry_after }) {
    const [message, detail] = blocks.map(plain); // Only the owner gets the second.
    return {
      reason: code,
      cause,
      message,
      detail,
      // The wait counted from the adjournment, which may have been days ago.
      retryAfter: this.live && retry_after,
      past: true,
    };
  }
}
