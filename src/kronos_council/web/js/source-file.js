// An attached file, opened at the line that was quoted.

import { get } from "./api.js";
import { $, el, fill, openDialog } from "./dom.js";
import { explain } from "./failures.js";
import { say } from "./words.js";

const PAGE_MARK = "\f";

export async function openFile(debate, { attachment, line, text: quoted }, place) {
  fill($("file-title"), place);
  fill($("file-error"));
  const lines = fill($("file-lines"));
  openDialog("file-dialog");
  try {
    const { text } = await get(`debates/${debate}/files`, { name: attachment });
    const last = line + quoted.split("\n").length - 1;
    const rows = document.createDocumentFragment();
    let page = 0;
    for (const [index, words] of text.trimEnd().split("\n").entries()) {
      const isQuoted = index + 1 >= line && index + 1 <= last;
      if (words === PAGE_MARK) rows.append(el("li", el("b", say("page", { number: ++page }))));
      else rows.append(el("li", el(isQuoted ? "mark" : "span", words)));
    }
    lines.classList.toggle("paged", page > 0);
    fill(lines, rows).querySelector("mark")?.scrollIntoView({ block: "center" });
  } catch (failure) {
    fill($("file-error"), explain(failure));
  }
}
