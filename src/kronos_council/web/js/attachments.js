// The files given to one form, by its button or by dropping them.

import { el, fill, icon, name } from "./dom.js";
import { complain } from "./forms.js";
import { chamber, say, size } from "./words.js";

function encode(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: reader.result.replace(/^.*,/, "") });
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });
}

export class Attachments {
  files = [];
  #reading = Promise.resolve();

  /** `allowed()` tells whether the form takes files. */
  constructor(form, allowed) {
    Object.assign(this, { form, allowed, button: form.querySelector(".attach") });
    const picker = form.querySelector("[type=file]");
    this.button.onclick = () => picker.click();
    picker.onchange = () => {
      this.add(picker.files);
      picker.value = "";
    };
  }

  add([...chosen]) {
    const { files } = this; // The form may have moved on to another draft before they are read.
    this.#reading = this.#reading.then(async () => {
      const problems = [];
      for (const file of chosen) problems.push(await this.#take(file, files));
      this.#changed();
      complain(this.form, [...new Set(problems.filter(Boolean))].join(" "));
    });
  }

  async encoded() {
    await this.#reading;
    return this.files;
  }

  show() {
    this.button.hidden = !this.allowed();
    const entry = (file) => {
      const onclick = () => {
        this.files.splice(this.files.indexOf(file), 1);
        this.#changed();
        this.button.focus();
      };
      const remover = el("button", { onclick }, icon("close"));
      return el("li", el("span", file.name), name(remover, say("detach", file)));
    };
    fill(this.form.querySelector(".files"), this.files.map(entry));
  }

  #changed() {
    this.show();
    this.form.dispatchEvent(new Event("input"));
  }

  /** Returns why the file was not taken, if it was not. */
  async #take(file, files) {
    const { max_attachments: count, max_attachment_bytes: bytes } = chamber;
    if (!this.allowed()) return say("no_attachments");
    if (file.size > bytes) return say("file_too_large", { name: file.name, limit: size(bytes) });
    const read = await encode(file).catch(() => null);
    if (!read) return say("file_unreadable", file);
    if (files.some((other) => other.name === read.name && other.content === read.content))
      return null;
    if (files.length >= count) return say("too_many_files", { limit: count });
    files.push(read);
    return null;
  }
}

/** A file dropped anywhere goes to the first of `takers` whose form is on show. */
export function acceptDrops(takers) {
  const track = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault(); // or the browser leaves the page to show the file
    const front = document.querySelector("dialog[open]") ?? document;
    const taker = takers.find(({ form }) => front.contains(form) && form.checkVisibility());
    for (const { form } of takers)
      form.classList.toggle("dropping", event.type === "dragover" && form === taker?.form);
    if (event.type === "drop") taker?.add(event.dataTransfer.files);
  };
  for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, track);
}
