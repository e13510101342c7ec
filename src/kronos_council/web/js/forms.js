// What the page's forms share: Enter that respects an IME, and one submission at a time.

import { fill } from "./dom.js";
import { explain } from "./failures.js";

/** Enter submits the box's form, and Shift+Enter starts a line. */
export function submitOnEnter(box) {
  box.onkeydown = (event) => {
    // Safari ends a composition before its Enter arrives, and marks that key only by its code.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229)
      return;
    event.preventDefault();
    if (!event.repeat) box.form.requestSubmit();
  };
}

export const complain = (form, ...text) => fill(form.querySelector(".error"), text);

/** A Failure that `submit(button)` throws is shown in the form. */
export function onSubmit(form, submit) {
  // The second click of a double click is not a second decision.
  form.onclick = ({ target, detail }) => detail < 2 || target.closest("button")?.type !== "submit";
  form.onsubmit = async (event) => {
    event.preventDefault();
    // A disabled button would lose the keyboard's focus, so the form is only marked.
    if (form.classList.contains("busy")) return;
    form.classList.add("busy");
    complain(form);
    try {
      await submit(event.submitter);
    } catch (failure) {
      complain(form, failure.detail ?? explain(failure)).scrollIntoView({ block: "nearest" });
    } finally {
      form.classList.remove("busy");
    }
  };
}

export const words = (text) => text.split(/[\s,]+/).filter(Boolean);
