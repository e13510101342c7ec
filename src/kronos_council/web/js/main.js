// Opening the chamber, and the masthead's switches.

import { loadArt } from "./art.js";
import { acceptDrops } from "./attachments.js";
import { setUpCheck } from "./check.js";
import { setUpControls } from "./controls.js";
import { showCases } from "./cases.js";
import { $ } from "./dom.js";
import { setUpHistory } from "./history.js";
import { showAllowance } from "./meters.js";
import { preferences } from "./storage.js";
import { rewordNotice, showNotice } from "./notice.js";
import { composers, forget, home, pick, replay, playAgain, resume, route } from "./playlist.js";
import { language, otherLanguage, speak, wordPage } from "./words.js";

function showTheme(theme) {
  if (theme) document.documentElement.dataset.theme = theme;
  $("theme").ariaPressed = theme
    ? theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
}

function showWords() {
  wordPage();
  $("language").lang = otherLanguage();
  for (const composer of composers) composer.show();
  showCases(pick);
  showAllowance();
}

$("theme").onclick = () => {
  preferences.set("theme", $("theme").ariaPressed === "true" ? "light" : "dark");
  showTheme(preferences.get("theme"));
};
$("language").onclick = () =>
  speak(otherLanguage()).then(
    () => {
      preferences.set("language", language);
      showWords();
      playAgain();
      rewordNotice();
    },
    (failure) => showNotice(failure, { title: "title_lost" }),
  );
$("home").onclick = (event) => {
  event.preventDefault();
  home();
};
for (const dialog of document.querySelectorAll("dialog"))
  dialog.querySelector(".close").onclick = () => dialog.close();

showTheme(preferences.get("theme"));
try {
  await Promise.all([speak(language), loadArt()]);
} catch (error) {
  $("apology").hidden = false;
  throw error;
}
showWords();
$("page").hidden = false;
route();
addEventListener("popstate", route);
setUpControls();
setUpCheck();
setUpHistory({ open: replay, resume, deleted: forget });
acceptDrops(composers);
