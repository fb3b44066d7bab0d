/** The page: a tuner fills a tape, a playhead moves along it, and the rest draw that instant. */

import layout from "../layout.html" with { type: "text" };
import { Arena } from "./arena/arena.ts";
import { loadFont } from "./font.ts";
import { Banner } from "./overlay/banner.ts";
import { element } from "./overlay/dom.ts";
import { listenToKeys } from "./overlay/keys.ts";
import { Matchmaker } from "./overlay/matchmaker.ts";
import { showNotice } from "./overlay/notice.ts";
import { Scoreboard } from "./overlay/scoreboard.ts";
import { Timeline } from "./overlay/timeline.ts";
import { unpack } from "./packed.ts";
import { Playhead } from "./playhead.ts";
import type { Tape } from "./tape.ts";
import { Tuner } from "./tuner.ts";

loadFont().catch(console.warn).then(start);

async function start(): Promise<void> {
  document.body.insertAdjacentHTML("afterbegin", layout);

  let playhead: Playhead | undefined;
  const arena = openArena();
  const scoreboard = new Scoreboard();
  const banner = new Banner();
  const timeline = new Timeline();
  const packed = document.getElementById("replay")?.textContent;
  if (packed) show(await unpack(packed));
  else {
    const matchmaker = new Matchmaker((request) => tuner.create(request));
    const tuner: Tuner = new Tuner(() => {
      show(tuner.tape);
      showNotice(tuner, arena !== undefined);
      matchmaker.update(tuner);
    });
  }
  listenToKeys(() => playhead, () => arena?.camera.resume());

  function openArena(): Arena | undefined {
    try {
      return new Arena(element("view", HTMLCanvasElement));
    } catch (error) {
      console.error(error);
    }
  }

  function show(tape: Tape | undefined): void {
    if (tape !== playhead?.tape) {
      playhead = tape && new Playhead(tape);
      const setup = tape?.setup;
      const names = setup?.scene.seats.map((seat) => seat.strategy) ?? [];
      document.title = setup ? `${names.join(" v ")} · Leitai` : "Leitai";
      arena?.stage(setup);
      scoreboard.seat(names);
      timeline.attach(playhead);
    }
  }

  let before: number | undefined;
  requestAnimationFrame(function draw(now) {
    requestAnimationFrame(draw);
    const seconds = (now - (before ?? now)) / 1000;
    before = now;
    playhead?.advance(seconds);
    for (const overlay of [scoreboard, banner, timeline]) overlay.draw(playhead);
    arena?.draw(playhead, seconds);
  });

  // For the browser's console, and for tests.
  Object.assign(globalThis, {
    leitai: {
      get playhead() {
        return playhead;
      },
      locate: (link: string) => arena?.locate(link),
    },
  });
}
