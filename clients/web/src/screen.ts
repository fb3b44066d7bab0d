import { Arena } from "./arena/arena.ts";
import { behind, closeUp, type Framing, highlight, RINGSIDE } from "./arena/camera.ts";
import { Inspector } from "./inspector/inspector.ts";
import { Banner } from "./overlay/banner.ts";
import { element } from "./overlay/dom.ts";
import { listenToKeys } from "./overlay/keys.ts";
import { wearKits } from "./overlay/kits.ts";
import { Highlights } from "./overlay/highlights.ts";
import { Scoreboard } from "./overlay/scoreboard.ts";
import { Sharing } from "./overlay/sharing.ts";
import { Statistics } from "./overlay/statistics.ts";
import { Timeline } from "./overlay/timeline.ts";
import { Playhead } from "./playhead.ts";
import type { Clip } from "./reel.ts";
import { currentRoute } from "./route.ts";
import type { Seat } from "./server/seat.ts";
import type { Tape } from "./tape.ts";

/** While the playhead stands still, the overlays are written only this often, to spare batteries. */
const IDLE_SECONDS = 0.1;

/** Plays a tape, wherever it comes from: a playhead moves along it, and the rest draw that instant. */
export class Screen {
  readonly arena = openArena();
  readonly inspector = new Inspector();
  playhead?: Playhead;
  /** The seat that this page holds. */
  seat?: Seat;
  #scoreboard = new Scoreboard();
  #timeline = new Timeline();
  #highlights = new Highlights();
  #overlays = [
    this.#highlights,
    this.#scoreboard,
    this.#timeline,
    new Banner(),
    new Statistics(),
    new Sharing(() => this.inspector.shown),
  ];
  #filmed?: Clip;
  /** The instant that the overlays show, and the seconds since they were written. */
  #written: { time?: number; age: number } = { age: Infinity };

  constructor() {
    listenToKeys(() => this.playhead, {
      c: () => this.arena?.camera.resume(),
      y: () => this.inspector.toggle(),
      "?": () => element("help").togglePopover(),
    });
    addEventListener("hashchange", () => this.#obeyAddress());
    // A button that took the focus from a click would take the space bar too.
    element("tools").onmousedown = (event) => event.preventDefault();
    let before: number | undefined;
    const draw = (now: number) => {
      requestAnimationFrame(draw);
      this.#draw((now - (before ?? now)) / 1000);
      before = now;
    };
    requestAnimationFrame(draw);
  }

  /** Whether someone is looking into this bout, and would not want the next in its place. */
  get engrossed(): boolean {
    const { playhead, inspector } = this;
    return inspector.shown !== undefined || (playhead?.steered === true && !playhead.atEnd);
  }

  show(tape: Tape | undefined): void {
    const before = this.playhead;
    if (tape === before?.tape) return;
    this.playhead = tape && new Playhead(tape);
    this.#timeline.attach(this.playhead);
    if (before && before.tape.bout === tape?.bout) return this.playhead?.takeOver(before);
    document.title = tape ? `${tape.title} · Leitai` : "Leitai";
    this.arena?.stage(tape?.setup);
    this.arena?.camera.cut();
    wearKits(tape);
    this.#scoreboard.seat(tape);
    this.inspector.shown = undefined;
    this.#obeyAddress();
  }

  #obeyAddress(): void {
    const { t, why, play } = currentRoute();
    if (!this.playhead) return;
    this.#highlights.awaited = play === "highlights";
    if (why !== undefined && why < this.playhead.tape.names.length) this.inspector.shown = why;
    if (t === undefined) return;
    this.playhead.playing = false;
    this.playhead.cue(t);
  }

  #draw(seconds: number): void {
    const { playhead, arena } = this;
    const boxer = playhead?.tape.live ? this.seat?.number : undefined;
    if (playhead) playhead.seated = boxer !== undefined;
    playhead?.advance(seconds);
    this.#written.age += seconds;
    if (playhead?.time !== this.#written.time || this.#written.age > IDLE_SECONDS) {
      this.#written = { time: playhead?.time, age: 0 };
      this.#write(boxer);
    }
    if (!arena) return;
    if (playhead?.clip !== this.#filmed) arena.camera.cut();
    this.#filmed = playhead?.clip;
    arena.camera.framing = this.#framing(boxer);
    arena.draw(playhead, seconds);
  }

  #write(boxer: number | undefined): void {
    element("keys").hidden = !this.playhead;
    this.#scoreboard.mine = boxer;
    for (const overlay of this.#overlays) overlay.draw(this.playhead);
    const plan = this.inspector.draw(this.playhead, this.seat);
    this.arena?.trails.show(plan, this.inspector.singledOut);
  }

  #framing(boxer: number | undefined): Framing {
    if (!element("inspector").hidden) return closeUp(this.inspector.shown);
    if (this.#filmed) return highlight(this.#filmed);
    return boxer === undefined ? RINGSIDE : behind(boxer);
  }
}

function openArena(): Arena | undefined {
  try {
    return new Arena(element("view", HTMLCanvasElement));
  } catch (error) {
    console.error(error);
    element("no-graphics").hidden = false;
  }
}
