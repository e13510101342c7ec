// The page's language, and what the server says of the chamber in it.

import { get } from "./api.js";
import { icon, name } from "./dom.js";
import { preferences } from "./storage.js";

const LANGUAGES = ["en", "ko"];
const SIZES = Object.entries({ GB: 1e9, MB: 1e6, KB: 1e3 });
const browsers = navigator.languages.map((tag) => tag.slice(0, 2));

export let language = [preferences.get("language"), ...browsers, "en"].find((code) =>
  LANGUAGES.includes(code),
);
export let chamber;
export let cases;

export const otherLanguage = () => LANGUAGES.find((code) => code !== language);

/** Nothing changes unless all of it arrives. The chamber can open without its cases. */
export async function speak(code) {
  [chamber, { cases }] = await Promise.all([
    get("chamber", { language: code }),
    get("cases", { language: code, blocks: code }).catch(() => ({ cases: [] })),
  ]);
  language = code;
}

export const knows = (key) => key in chamber.phrases;
export const say = (key, values) =>
  chamber.phrases[key].replace(/\{(\w+)\}/g, (_, field) => values[field]);
export const number = (value) => value.toLocaleString(language);
export const days = (count) =>
  count.toLocaleString(language, { style: "unit", unit: "day", unitDisplay: "long" });

export function size(bytes) {
  const [unit, scale] = SIZES.find(([, least]) => bytes >= least) ?? SIZES.at(-1);
  return `${number(Math.ceil((bytes / scale) * 10) / 10)} ${unit}`;
}

/** A worst case, so it is rounded up. */
export function dollars(amount) {
  const digits = amount < 0.1 ? 3 : 2;
  return `$${(Math.ceil(amount * 10 ** digits) / 10 ** digits).toFixed(digits)}`;
}

export function retention() {
  if (chamber.keep_days === 0) return say("not_kept");
  return chamber.keep_days ? say("kept_days", { days: days(chamber.keep_days) }) : say("kept");
}

export function usageParts({ input_tokens, output_tokens, cost_usd, estimated, seconds }) {
  const dollars = cost_usd
    ? `${estimated ? "~" : ""}$${Math.max(cost_usd, 0.0001).toFixed(4)}`
    : "$0";
  return {
    time: say("seconds", { count: number(Math.round(seconds)) }),
    tokens: say(estimated ? "tokens_estimated" : "tokens", {
      count: number(input_tokens + output_tokens),
    }),
    cost: cost_usd === null ? say("cost_unknown") : dollars,
  };
}

/** Word the fixed parts of the page: `data-say` is text, `data-name` a label, `data-hint` a placeholder. */
export function wordPage() {
  const each = (key, apply) =>
    document.querySelectorAll(`[data-${key}]`).forEach((node) => apply(node, node.dataset[key]));
  document.documentElement.lang = language;
  each("say", (node, key) => (node.textContent = say(key)));
  each("name", (node, key) => name(node, say(key)));
  each("hint", (node, key) => (node.placeholder = say(key)));
  each("icon", (node, key) => node.querySelector(".icon") ?? node.prepend(icon(key)));
}
