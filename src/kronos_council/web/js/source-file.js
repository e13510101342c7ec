// An attached file, opened at the line that was quoted.

import { get } from "./api.js";
import { $, el, fill, openDialog } from "./dom.js";
import { explain } from "./failures.js";

export async function openFile(debate, { attachment, line, text: quoted }) {
  fill($("file-title"), line ? `${attachment}:${line}` : attachment);
  fill($("file-error"));
  const lines = fill($("file-lines"));
  openDialog("file-dialog");
  try {
    const { text } = await get(`debates/${debate}/files`, { name: attachment });
    const last = line + quoted.split("\n").length - 1;
    const rows = document.createDocumentFragment();
    for (const [index, words] of text.trimEnd().split("\n").entries()) {
      const isQuoted = index + 1 >= line && index + 1 <= last;
      rows.append(el("li", el(isQuoted ? "mark" : "span", words)));
    }
    fill(lines, rows).querySelector("mark")?.scrollIntoView({ block: "center" });
  } catch (failure) {
    fill($("file-error"), explain(failure));
  }
}
