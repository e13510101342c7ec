// How many debates are left, and whether the owner has paused them.

import { get } from "./api.js";

const PAUSED_POLL_MS = 15_000;

export let allowance = {};
let poll;
let [asked, answered] = [0, 0];

/** The document hears `allowance` when the answer differs from the last. */
export async function refreshAllowance() {
  const ticket = ++asked;
  const latest = await get("allowance").catch(() => allowance);
  if (ticket < answered) return; // A later answer overtook it.
  answered = ticket;
  const changed = JSON.stringify(latest) !== JSON.stringify(allowance);
  allowance = latest;
  clearTimeout(poll);
  if (allowance.paused) poll = setTimeout(refreshAllowance, PAUSED_POLL_MS);
  if (changed) document.dispatchEvent(new Event("allowance"));
}
