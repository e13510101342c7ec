// Following a debate's events across dropped connections, none lost and none repeated.
// EventSource hides the server's pings, so it could not tell a slow model from a dead line.

import { Failure, get, request } from "./api.js";
import { language } from "./words.js";

const SILENCE_MS = 16_000; // three pings missed
const PATIENCE_MS = 20_000;
const FIRST_RETRY_MS = 250;
const LOOK_MS = 5000;
const FINAL = ["not_found", "forbidden", "bad_input"];

/** Turns text, cut anywhere, into the `{id, event}` of each whole message. */
export function parser() {
  let rest = "";
  return (text) => {
    const messages = (rest + text).split(/\r?\n\r?\n/);
    rest = messages.pop();
    return messages.flatMap((message) => {
      const field = (name) => message.match(new RegExp(`(?:^|\n)${name}: ?([^\r\n]*)`))?.[1];
      return field("data") ? [{ id: Number(field("id")), event: JSON.parse(field("data")) }] : [];
    });
  };
}

/** Yields the messages of each read of one connection. */
async function* connect(debate, after, { signal: closing, onRecord }) {
  const line = new AbortController();
  const signal = AbortSignal.any([closing, line.signal]);
  const watch = () => setTimeout(() => line.abort(), SILENCE_MS);
  let watchdog = watch();
  try {
    // What the viewer may do with the debate has to be known before any of it is shown.
    onRecord(await get(`debates/${debate}`, null, { signal }));
    const query = { after, blocks: language };
    const response = await request(`/api/debates/${debate}/events`, { query, signal });
    if (response.status === 204) return;
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    const parse = parser();
    for (let read; !(read = await reader.read()).done;) {
      clearTimeout(watchdog);
      watchdog = watch();
      yield parse(read.value);
    }
  } finally {
    clearTimeout(watchdog);
    line.abort();
  }
}

/** Resolves when the debate has ended or `signal` is aborted; throws a Failure on giving up. */
export async function follow(debate, { signal, onRecord, onMessages, onConnection }) {
  let last = { event: {} };
  let after = 0; // An event that could not be stored has no id.
  let outage = null;
  while (!signal.aborted) {
    try {
      for await (const messages of connect(debate, after, { signal, onRecord })) {
        if (outage) onConnection(true);
        outage = null;
        last = messages.at(-1) ?? last;
        after = messages.findLast(({ id }) => id)?.id ?? after;
        onMessages(messages);
      }
      // Either is the end only if the server then closes: a resumed debate goes on.
      if (["adjourned", "waiting"].includes(last.event.type)) return;
    } catch (failure) {
      if (FINAL.includes(failure.reason)) throw failure;
    }
    if (signal.aborted || last.event.type === "verdict") return;
    outage ??= { since: Date.now(), wait: FIRST_RETRY_MS };
    if (Date.now() - outage.since > PATIENCE_MS) throw new Failure();
    onConnection(false);
    await new Promise((resolve) => setTimeout(resolve, outage.wait));
    outage.wait = Math.min(outage.wait * 2, 4000);
  }
}

/** Calls `onNews` once a debate whose stream has ended has an event past `after`, or is gone. */
export function awaitNews(debate, after, signal, onNews) {
  const look = async () => {
    if (document.hidden) return;
    const asked = request(`/api/debates/${debate}/events`, { query: { after }, signal });
    const { status, reason } = await asked.catch((failure) => failure);
    if (!signal.aborted && (status === 200 || reason === "not_found")) onNews();
  };
  const timer = setInterval(look, LOOK_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
}
