// Under the transcript: a debate's share link, and its exports once they spoil nothing.

import { request } from "./api.js";
import { copy } from "./clipboard.js";
import { $, el, fill, icon } from "./dom.js";
import { explain } from "./failures.js";
import { say } from "./words.js";

const FORMATS = { markdown: "Markdown", html: "HTML", json: "JSON" };

/** A plain link would save the server's refusal as if it were the record. */
async function download(id, format) {
  const response = await request(`/api/debates/${id}/export`, { query: { format } });
  const href = URL.createObjectURL(await response.blob());
  const [, file] = response.headers.get("Content-Disposition").match(/filename="(.+)"/);
  el("a", { href, download: file }).click();
  URL.revokeObjectURL(href);
}

export function showSharing({ id, record }, ended) {
  const outcome = el("p.quiet.shared", { role: "status" });
  const share = async () => {
    const address = el("span", `${location.origin}/d/${id}`);
    fill(outcome, address);
    if (await copy(address)) fill(outcome, say("link_copied"));
  };
  const exporter = ([format, title]) => {
    const onclick = () =>
      download(id, format).then(
        () => fill(outcome),
        (failure) =>
          fill(outcome, failure.reason === "not_found" ? say("why_gone") : explain(failure)),
      );
    return el("button.plain", { onclick, "aria-label": say("export", { title }) }, title);
  };
  fill(
    $("sharing"),
    el("button", { onclick: share }, icon("link"), say("share")),
    ended && Object.entries(FORMATS).map(exporter),
    outcome,
  );
  $("sharing").hidden = !record.stored;
}
