// The asker's turn: what the seats want to know, and a box in which to answer, object or pass.

import { Failure } from "./api.js";
import { $, el, fill } from "./dom.js";
import { complain, onSubmit, submitOnEnter } from "./forms.js";
import { memberOf, prose } from "./prose.js";
import { drafts } from "./storage.js";
import { chamber, say } from "./words.js";

const form = $("remark-form");
const box = $("remark");
let debate;
let shown = null;

export function showFloor({ id, convened, waiting, record }) {
  if (waiting === shown) return;
  [debate, shown] = [id, waiting];
  $("floor").hidden = !waiting;
  if (!waiting) return;
  const question = ({ seat, text }) => {
    const { name, colour } = memberOf(convened, seat);
    const words = el("span", { lang: convened.language }, prose(text));
    return el("li", { "data-colour": colour }, el("b", name), " ", words);
  };
  form.hidden = !record.mine || !chamber.can_convene;
  fill($("floor-title"), say(form.hidden ? "floor_theirs" : "floor_yours"));
  fill($("wanted"), waiting.questions.map(question));
  box.value = drafts.get(`remark:${id}`) ?? "";
  complain(form);
  // Focus on the box would turn a playback key, pressed a moment late, into typing.
  if (!document.activeElement.closest("dialog")) $("floor").focus({ preventScroll: true });
  $("floor").scrollIntoView({ block: "nearest" });
}

/** `carryOn(id, remark)` resumes the debate. */
export function setUpJoining(carryOn) {
  submitOnEnter(box);
  box.oninput = () => drafts.set(`remark:${debate}`, box.value);
  onSubmit(form, async (button) => {
    const [id, passes] = [debate, button === $("pass")];
    const remark = passes ? null : box.value.trim();
    if (remark === "") throw new Failure({ reason: "bad_input", message: say("no_remark") });
    await carryOn(id, remark);
    drafts.set(`remark:${id}`, null);
  });
}
