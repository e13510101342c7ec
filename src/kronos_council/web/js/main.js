// Opening the chamber, and wiring its parts to each other.

import { refreshAllowance } from "./allowance.js";
import { loadArt } from "./art.js";
import { acceptDrops } from "./attachments.js";
import { openEvidence, showCases } from "./cases.js";
import { scanFiles, setUpCheck } from "./check.js";
import { attachments, setUpComposer, showComposer, showTerms } from "./composer.js";
import { setUpControls } from "./controls.js";
import { $ } from "./dom.js";
import { showModel } from "./first-run.js";
import { offerHistory, setUpHistory } from "./history.js";
import { setUpJoining } from "./joining.js";
import { showLeftToday } from "./meters.js";
import { refreshNotice, showNotice } from "./notice.js";
import * as playlist from "./playlist.js";
import { preferences } from "./storage.js";
import { chamber, language, otherLanguage, speak, wordPage } from "./words.js";

function showTheme(theme) {
  if (theme) document.documentElement.dataset.theme = theme;
  $("theme").ariaPressed = theme
    ? theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
}

function showAllowance() {
  showLeftToday();
  showTerms();
  refreshNotice();
}

function showWords() {
  wordPage();
  $("language").lang = otherLanguage();
  $("open-check").hidden = !chamber.can_convene || chamber.packages?.length === 0;
  showComposer();
  showModel();
  showCases(playlist.pick);
  showAllowance();
}

async function switchLanguage() {
  try {
    await speak(otherLanguage());
  } catch (failure) {
    return showNotice(failure, { title: "title_lost" });
  }
  preferences.set("language", language);
  showWords();
  playlist.playAgain();
}

const clicks = {
  theme() {
    preferences.set("theme", $("theme").ariaPressed === "true" ? "light" : "dark");
    showTheme(preferences.get("theme"));
  },
  language: switchLanguage,
  home(event) {
    event.preventDefault();
    playlist.home();
  },
  "new-debate"() {
    playlist.home();
    $("question").focus();
  },
  stop: playlist.stop,
  replay: playlist.replay,
  evidence: () => openEvidence(playlist.playback.stock),
};

showTheme(preferences.get("theme"));
try {
  await Promise.all([speak(language), loadArt()]);
} catch (error) {
  $("apology").hidden = false;
  throw error;
}
showWords();
$("page").hidden = false;
playlist.route();
refreshAllowance();
offerHistory();
if (chamber.owner_lapsed) showNotice({ reason: "owner_lapsed" }, { title: "title_visitor" });

for (const [id, onclick] of Object.entries(clicks)) $(id).onclick = onclick;
for (const dialog of document.querySelectorAll("dialog"))
  dialog.querySelector(".close").onclick = () => dialog.close();
addEventListener("popstate", playlist.route);
addEventListener("focus", refreshAllowance);
document.addEventListener("allowance", showAllowance);
setUpControls();
setUpComposer({ onStart: playlist.started, onRefusal: playlist.refused });
setUpJoining(playlist.carryOn);
setUpCheck();
setUpHistory({ open: playlist.open, resume: playlist.resume, deleted: playlist.forget });
acceptDrops([scanFiles, attachments]);
