// The visitor's own debates: search, replay, resume, delete.

import { get, remove } from "./api.js";
import { $, el, fill } from "./dom.js";
import { bookmarks } from "./storage.js";
import { explain } from "./notice.js";
import { label, prose } from "./prose.js";
import { language, retention, say } from "./words.js";

const PAGE = 20;
let actions, older, typing;
let asked = 0;

function deleter(id) {
  const button = el("button", say("delete"));
  button.onclick = () => {
    fill(button, say("delete_sure"));
    button.onclick = () =>
      remove(`debates/${id}`).then(
        () => {
          actions.deleted(id);
          button.closest("li").remove();
          fill($("history-status"), say("deleted"));
          $("search").focus();
        },
        (failure) => fill($("history-status"), explain(failure)),
      );
  };
  return button;
}

function row({ id, created, topic, language: lang, state, label: kind, ruling }) {
  const leaveFor = (action) => (event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    $("history-dialog").close();
    action(id);
  };
  // A debate that this tab is part-way through keeps its ruling behind the gate.
  const unread = state === "decided" && bookmarks.get(id)?.decided === false;
  const date = new Date(created).toLocaleString(language, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  return el(
    "li",
    el(
      "a.clamp",
      { href: `/d/${id}`, lang, dir: "auto", onclick: leaveFor(actions.open) },
      prose(topic),
    ),
    state === "decided" && !unread
      ? el("p.clamp", label(kind), " ", el("span.quiet", { lang }, prose(ruling)))
      : el("p.quiet", say(unread ? "unread" : state)),
    el(
      "div",
      el("time.quiet", { datetime: created }, date),
      state === "adjourned" && el("button", { onclick: leaveFor(actions.resume) }, say("resume")),
      state !== "running" && deleter(id),
    ),
  );
}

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
    fill($("debates"), before && [...$("debates").children], debates.map(row));
    fill(
      $("history-status"),
      !$("debates").children.length && say(search ? "no_match" : "no_debates"),
    );
    older = next;
    $("older").hidden = !next;
  } catch (failure) {
    fill($("history-status"), explain(failure));
  }
}

/** `handlers` are `open(id)`, `resume(id)` and `deleted(id)`. */
export function setUpHistory(handlers) {
  actions = handlers;
  $("open-history").onclick = () => {
    fill($("retention"), retention());
    fill($("debates"));
    $("history-dialog").showModal();
    load();
  };
  $("older").onclick = () => load(older);
  $("search").oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(load, 200);
  };
}
