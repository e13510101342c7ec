// For the owner: which model will speak, what that takes, and how to choose a stronger one.

import { get } from "./api.js";
import { paint } from "./blocks.js";
import { $, el, fill, openDialog } from "./dom.js";
import { prose } from "./prose.js";
import { chamber, dollars, language, say, size } from "./words.js";

const CHOICES = {
  hosted: "export OPENAI_API_KEY=...\nkronos serve --model openai:gpt-5.4-mini",
  own: "kronos serve --model ollama:qwen3:8b",
};

function takes({ embedded, download_bytes, worst_usd }) {
  if (download_bytes) return say("model_download", { size: size(download_bytes) });
  if (embedded) return say("model_embedded");
  if (worst_usd === null) return say("model_unpriced");
  return worst_usd ? say("model_cost", { cost: dollars(worst_usd) }) : say("model_free");
}

export function openModelHelp() {
  const choice = ([key, text]) => ({
    kind: "section",
    lead: say(`choose_${key}`),
    children: [
      { kind: "paragraph", spans: [{ text: say(`choose_${key}_about`) }] },
      { kind: "code", spans: [{ text }], data: { language: "sh" } },
    ],
  });
  fill($("model-help"), paint(Object.entries(CHOICES).map(choice)));
  openDialog("model-dialog");
}

export async function showModel() {
  const model = chamber.owner && (await get("model", { language }).catch(() => null));
  $("model").hidden = !model;
  if (!model) return;
  fill($("model-file"), prose(say("choose_for_good", { file: model.settings_file })));
  $("model").dataset.colour = model.problem ? "rose" : "gold";
  fill(
    $("model"),
    model.problem
      ? [el("b", say("model_unready")), " ", prose(model.problem)]
      : [el("b", say("model_speaks", { name: model.names.join(", ") })), " ", takes(model)],
    " ",
    el(
      "button.plain",
      { onclick: openModelHelp },
      say(model.embedded ? "stronger" : "other_model"),
    ),
  );
}
