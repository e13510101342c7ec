// The viewer's own debates, and for the owner everyone's: search, open, resume, delete.

import { get, request } from "./api.js";
import { $, el, fill, link, openDialog } from "./dom.js";
import { explain } from "./failures.js";
import { label, prose } from "./prose.js";
import { unread } from "./storage.js";
import { chamber, days, language, retention, say } from "./words.js";

const PAGE = 20;
const RUNNING_POLL_MS = 2000;
const rows = $("debates");
let actions, typing, poll;
let asked = 0;

const report = (...text) => fill($("history-status"), text);

async function erase(id, item) {
  let followUps;
  try {
    const { headers } = await request(`/api/debates/${id}`, { method: "DELETE" });
    followUps = headers.get("Kronos-Follow-Ups")?.split(",");
  } catch (failure) {
    if (failure.reason !== "not_found") return report(explain(failure));
  }
  actions.deleted(id);
  const neighbour = item.nextElementSibling ?? item.previousElementSibling;
  item.remove();
  (neighbour?.querySelector("a") ?? $("search")).focus();
  report(followUps ? say("deleted_from_follow_ups", { count: followUps.length }) : say("deleted"));
}

/** Keep takes both the place and the focus of Delete, so a second click or key erases nothing. */
function askToDelete(debate, item) {
  const keep = () => {
    const restored = row(debate);
    item.replaceWith(restored);
    restored.querySelector(".delete").focus();
  };
  const once = (action) => (event) => event.detail > 1 || action();
  const keeper = el("button", { onclick: once(keep) }, say("keep"));
  fill(
    item.lastChild,
    el("span.quiet", { role: "alert" }, say("delete_sure")),
    el("button.danger", { onclick: once(() => erase(debate.id, item)) }, say("delete_for_good")),
    keeper,
  );
  keeper.focus();
}

function row(debate) {
  const { id, created, topic, language: lang, state, label: kind, ruling } = debate;
  const leaveFor = (action) => () => {
    $("history-dialog").close();
    action(id);
  };
  const date = new Date(created).toLocaleString(language, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const marks = [debate.by_visitor && "by_visitor", debate.follow_up && "is_follow_up"].filter(
    Boolean,
  );
  const resumable = state === "adjourned" && chamber.can_convene;
  const item = el(
    "li",
    { "data-id": id, "data-state": state },
    link("a.clamp", `/d/${id}`, leaveFor(actions.open), el("bdi", { lang }, prose(topic))),
    state === "decided" && !unread(id)
      ? el("p.clamp", label(kind), " ", el("span.quiet", { lang }, prose(ruling)))
      : el("p.quiet", say(state === "decided" ? "unread" : state)),
    el(
      "div",
      el(
        "span.quiet",
        el("time", { datetime: created }, date),
        marks.map((key) => [" ", el("span.tag", say(key))]),
      ),
      resumable && el("button", { onclick: leaveFor(actions.resume) }, say("resume")),
      state !== "running" &&
        el("button.delete", { onclick: () => askToDelete(debate, item) }, say("delete")),
    ),
  );
  return item;
}

/** While the list is open, the row of a debate in session changes when that ends. */
function watchRunning() {
  clearTimeout(poll);
  const running = [...rows.querySelectorAll("[data-state=running]")];
  if (!running.length || !$("history-dialog").open) return;
  const refresh = async (item) => {
    const debate = await get(`debates/${item.dataset.id}`);
    if (debate.state === "running") return;
    const [focused, fresh] = [item.contains(document.activeElement), row(debate)];
    item.replaceWith(fresh);
    if (focused) fresh.querySelector("a").focus();
  };
  poll = setTimeout(
    () => Promise.allSettled(running.map(refresh)).then(watchRunning),
    RUNNING_POLL_MS,
  );
}

/** `before` is the last row on show, and not the last page's, which may have been deleted. */
async function load(before) {
  const ticket = ++asked;
  const search = $("search").value.trim();
  try {
    const { debates, next } = await get("debates", {
      limit: PAGE,
      ...(search && { search }),
      ...(before && { before }),
    });
    if (ticket !== asked) return;
    const added = debates.map(row);
    fill(rows, before && [...rows.children], added);
    report(!rows.children.length && say(search ? "no_match" : "no_debates"));
    if (document.activeElement === $("older")) added[0]?.querySelector("a").focus();
    $("older").hidden = !next;
    watchRunning();
  } catch (failure) {
    report(explain(failure));
  }
}

/** Offer history wherever there is, or can be, any. */
export async function offerHistory() {
  const hasAny = () => get("debates", { limit: 1 }).then(({ debates }) => debates.length > 0);
  const keeps = chamber.keep_days !== 0 && chamber.can_convene;
  $("open-history").hidden = !(keeps || (await hasAny().catch(() => false)));
}

/** `handlers` are `open(id)`, `resume(id)` and `deleted(id)`. */
export function setUpHistory(handlers) {
  actions = handlers;
  $("open-history").onclick = () => {
    const { keep_days, visitor_days } = chamber;
    const hosts = keep_days === null && visitor_days;
    fill($("retention"), hosts ? say("kept_hosting", { days: days(visitor_days) }) : retention());
    fill(rows);
    report();
    openDialog("history-dialog");
    load();
  };
  $("older").onclick = () => load(rows.lastElementChild?.dataset.id);
  $("search").oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(load, 200);
  };
}
