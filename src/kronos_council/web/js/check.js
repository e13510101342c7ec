// The dialog that asks no model: a scan of code, or the look-up of an API and its history.

import { Failure, post } from "./api.js";
import { Attachments } from "./attachments.js";
import { verdictCard } from "./blocks.js";
import { $, fill, openDialog } from "./dom.js";
import { onSubmit, words } from "./forms.js";
import { chamber, language, say } from "./words.js";

const [scanForm, nameForm] = [$("scan-form"), $("check-form")];
const result = $("check-verdict");
let answered = null; // the form whose answer is on show, and the language of that answer

export const scanFiles = new Attachments(scanForm, () => true);

const mistake = (key) => new Failure({ reason: "bad_input", message: say(key) });

async function scan() {
  const code = $("code").value;
  const pasted = code.trim() ? [{ name: say("pasted"), text: code }] : [];
  const files = [...pasted, ...(await scanFiles.encoded())];
  if (!files.length) throw mistake("no_code");
  const packages = words($("scan-packages").value);
  return ["scan", { files, packages, upgrade: $("upgrade").checked }];
}

function lookUp() {
  const spellings = $("spellings").value.match(/\S.*\S|\S/g);
  const name = $("package").value.trim();
  if (!name || !spellings) throw mistake("no_spelling");
  return ["check", { package: name, spellings, history: $("with-history").checked }];
}

function showStatus(busy) {
  const offered =
    chamber.packages && say("packages_allowed", { names: chamber.packages.join(", ") });
  fill($("check-status"), busy ? say("checking") : offered);
}

function answer(form, question) {
  onSubmit(form, async () => {
    const [route, body] = await question();
    answered = null;
    fill(result);
    showStatus(true);
    const query = { blocks: language };
    const verdict = await post(route, { ...body, language }, { query }).finally(showStatus);
    if (form.hidden) return;
    answered = { form, language: query.blocks };
    fill(result, verdictCard(verdict, { brief: route === "scan" || body.history })).focus({
      preventScroll: true,
    });
    result.scrollIntoView();
  });
}

function showMode() {
  nameForm.hidden = $("mode-scan").checked;
  scanForm.hidden = !nameForm.hidden;
  result.hidden = Boolean(answered?.form.hidden);
}

export function setUpCheck() {
  answer(scanForm, scan);
  answer(nameForm, lookUp);
  for (const form of [scanForm, nameForm])
    form.addEventListener("submit", () => (result.hidden = false));
  $("modes").onchange = showMode;
  $("open-check").onclick = () => {
    fill(
      $("packages"),
      chamber.packages?.map((name) => new Option(name)),
    );
    showStatus();
    showMode();
    scanFiles.show();
    openDialog("check-dialog");
    if (answered && answered.language !== language) answered.form.requestSubmit();
  };
}
