// Which parts of the page stand around the stage, for what is playing.

import { refreshAllowance } from "./allowance.js";
import { verdictCard } from "./blocks.js";
import { placeComposer, takeUp } from "./composer.js";
import { showControls } from "./controls.js";
import { $, fill } from "./dom.js";
import { showFloor } from "./joining.js";
import { clearNotice } from "./notice.js";
import { positions } from "./positions.js";
import { showSharing } from "./sharing.js";
import { earlierOf, showThread } from "./thread.js";
import { quoting } from "./transcript.js";
import { cases, chamber, say } from "./words.js";

/** The box comes back with the words of a debate that fell through, in the same thread. */
function placeAgain({ id, convened, record }) {
  const own = record.mine ? { topic: convened?.topic, follows: earlierOf(record)?.id } : {};
  placeComposer($("convene"), { draft: `again:${id}`, ...own });
}

/** `fallen` is the debate that a failure took off the stage. */
export function showScreen(playback, event, fallen) {
  const debate = fallen ?? playback;
  const { id, ambient, convened, verdict, record } = debate;
  const atHome = Boolean(ambient);
  const mayFollowUp =
    verdict?.label === "unverified" && record.mine && record.stored && chamber.can_convene;

  $("page").dataset.view = atHome ? "home" : "debate";
  const shown = {
    intro: atHome,
    "new-debate": !atHome && chamber.can_convene,
    convene: atHome || fallen,
    record: !atHome && (convened || !fallen),
    "follow-up": mayFollowUp,
    cases: !id && cases.length,
  };
  for (const [part, visible] of Object.entries(shown)) $(part).hidden = !visible;
  if (atHome) placeComposer($("convene"), { draft: "new" });
  else if (fallen) placeAgain(fallen);
  else if (mayFollowUp) placeComposer($("follow-up"), { draft: `after:${id}`, follows: id });

  if (atHome || !convened) {
    fill($("transcript"));
    fill($("record-kind"));
    positions.convened();
  }
  if (!verdict || atHome) fill($("verdict"));
  else if (event === verdict) {
    const onQuestion = mayFollowUp && takeUp;
    fill(
      $("verdict"),
      verdictCard(verdict, { ...quoting(debate), onQuestion, lang: convened.language }),
    );
    clearNotice();
    if (id) refreshAllowance();
  }
  if (!convened || (event && !fallen)) {
    showSharing(debate, Boolean(verdict));
    showThread(debate);
  }
  showFloor(playback);
  showControls(playback);
  document.title = `${id && convened ? convened.topic.slice(0, 80) : say("chronopolis")} · Kronos Council`;
}
