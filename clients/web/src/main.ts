/** The page: a tuner fills a tape, a playhead moves along it, and the rest draw that instant. */

import { Arena } from "./arena/arena.ts";
import { loadFont } from "./font.ts";
import { Banner } from "./overlay/banner.ts";
import { element } from "./overlay/dom.ts";
import { listenToKeys } from "./overlay/keys.ts";
import { Matchmaker } from "./overlay/matchmaker.ts";
import { showNotice } from "./overlay/notice.ts";
import { Scoreboard } from "./overlay/scoreboard.ts";
import { Timeline } from "./overlay/timeline.ts";
import { Playhead } from "./playhead.ts";
import { Tuner } from "./tuner.ts";

await loadFont().catch(console.warn);

let playhead: Playhead | undefined;
const arena = openArena();
const scoreboard = new Scoreboard();
const banner = new Banner();
const timeline = new Timeline();
const matchmaker = new Matchmaker((request) => tuner.create(request));
const tuner: Tuner = new Tuner(refresh);
listenToKeys(() => playhead, () => arena?.camera.resume());

function openArena(): Arena | undefined {
  try {
    return new Arena(element("view", HTMLCanvasElement));
  } catch (error) {
    console.error(error);
  }
}

/** Bring the page in line with the tuner. */
function refresh(): void {
  if (tuner.tape !== playhead?.tape) {
    playhead = tuner.tape && new Playhead(tuner.tape);
    const setup = tuner.tape?.setup;
    const names = setup?.scene.seats.map((seat) => seat.strategy) ?? [];
    document.title = setup ? `${names.join(" v ")} · Leitai` : "Leitai";
    arena?.stage(setup);
    scoreboard.seat(names);
    timeline.attach(playhead);
  }
  showNotice(tuner, arena !== undefined);
  matchmaker.update(tuner);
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
