import { Arena } from "./arena/arena.ts";
import { behind, CLOSE_UP, RINGSIDE } from "./arena/camera.ts";
import { Inspector } from "./inspector/inspector.ts";
import { Banner } from "./overlay/banner.ts";
import { element } from "./overlay/dom.ts";
import { listenToKeys } from "./overlay/keys.ts";
import { Scoreboard } from "./overlay/scoreboard.ts";
import { Statistics } from "./overlay/statistics.ts";
import { Timeline } from "./overlay/timeline.ts";
import { copyLink } from "./overlay/toast.ts";
import { Playhead } from "./playhead.ts";
import { address, currentRoute } from "./route.ts";
import type { Seat } from "./server/seat.ts";
import type { Tape } from "./tape.ts";

/** Plays a tape, wherever it comes from: a playhead moves along it, and the rest draw that instant. */
export class Screen {
  readonly arena = openArena();
  readonly inspector = new Inspector();
  playhead?: Playhead;
  /** The seat that this page holds. */
  seat?: Seat;
  #scoreboard = new Scoreboard();
  #timeline = new Timeline();
  #overlays = [this.#scoreboard, this.#timeline, new Banner(), new Statistics()];

  constructor() {
    listenToKeys(() => this.playhead, {
      c: () => this.arena?.camera.resume(),
      y: () => this.inspector.toggle(),
      "?": () => element("help").togglePopover(),
    });
    addEventListener("hashchange", () => this.#obeyAddress());
    element("share").onclick = () => this.#share();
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

  show(tape: Tape | undefined): void {
    const before = this.playhead;
    if (tape === before?.tape) return;
    this.playhead = tape && new Playhead(tape);
    this.#timeline.attach(this.playhead);
    if (before && before.tape.bout === tape?.bout) return this.playhead?.takeOver(before);
    document.title = tape ? `${tape.names.join(" v ")} · Leitai` : "Leitai";
    this.arena?.stage(tape?.setup);
    this.arena?.camera.cut();
    this.#scoreboard.seat(tape?.names ?? []);
    this.inspector.shown = undefined;
    this.#obeyAddress();
  }

  #obeyAddress(): void {
    const { t, why } = currentRoute();
    if (!this.playhead) return;
    if (why !== undefined && why < this.playhead.tape.names.length) this.inspector.shown = why;
    if (t === undefined) return;
    this.playhead.playing = false;
    this.playhead.cue(t);
  }

  /** A link to the bout, and to this very moment if the picture is paused. */
  #share(): void {
    if (!this.playhead) return;
    const { tape, time, playing } = this.playhead;
    const t = playing ? undefined : Number(time.toFixed(3));
    copyLink(address({ bout: tape.bout || undefined, t, why: this.inspector.shown }));
  }

  #draw(seconds: number): void {
    const { playhead, arena } = this;
    const boxer = playhead?.tape.live ? this.seat?.number : undefined;
    if (playhead) playhead.seated = boxer !== undefined;
    playhead?.advance(seconds);
    element("share").hidden = element("keys").hidden = !playhead;
    for (const overlay of this.#overlays) overlay.draw(playhead);
    const plan = this.inspector.draw(playhead, this.seat);
    if (!arena) return;
    const usual = boxer === undefined ? RINGSIDE : behind(boxer);
    arena.camera.framing = element("inspector").hidden ? usual : CLOSE_UP;
    arena.draw(playhead, plan, seconds);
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
