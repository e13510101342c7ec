// How many debates are left, and whether the owner has paused them.

import { get } from "./api.js";

const PAUSED_POLL_MS = 15_000;

export let allowance = {};
let poll;

/** The document hears `allowance` when the answer differs from the last. */
export async function refreshAllowance() {
  const latest = await get("allowance").catch(() => allowance);
  const changed = JSON.stringify(latest) !== JSON.stringify(allowance);
  allowance = latest;
  clearTimeout(poll);
  if (allowance.paused) poll = setTimeout(refreshAllowance, PAUSED_POLL_MS);
  if (changed) document.dispatchEvent(new Event("allowance"));
}
