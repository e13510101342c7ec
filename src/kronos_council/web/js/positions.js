// The opening positions of a deep debate, side by side.

import { paint } from "./blocks.js";
import { $, el, fill, openDialog } from "./dom.js";
import { memberOf } from "./prose.js";
import { quoting, speaker } from "./transcript.js";

$("compare").onclick = () => openDialog("positions-dialog");

export const positions = {
  convened() {
    fill($("positions"));
    $("compare").hidden = true;
  },

  said({ kind, seat, blocks }, playback) {
    if (kind !== "position") return;
    const { convened } = playback;
    const member = memberOf(convened, seat);
    const text = el("div.text", { lang: convened.language }, paint(blocks, quoting(playback)));
    const marks = { "data-colour": member.colour };
    $("positions").append(el("article.turn", marks, speaker(convened, member, "h3"), text));
    $("compare").hidden = false;
  },
};
