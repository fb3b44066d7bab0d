import type { BoutBuffer } from "./bout/buffer.ts";
import type { Clip } from "./bout/highlights.ts";
import { Playhead } from "./bout/playhead.ts";
import { Inspector } from "./inspector/inspector.ts";
import { Banner } from "./overlay/banner.ts";
import { CountCard } from "./overlay/count_card.ts";
import { element } from "./overlay/dom.ts";
import { HighlightsButton } from "./overlay/highlights_button.ts";
import { listenToKeys } from "./overlay/keys.ts";
import { Scoreboard } from "./overlay/scoreboard.ts";
import { setSeatColours } from "./overlay/seat_colours.ts";
import { Sharing } from "./overlay/sharing.ts";
import { Statistics } from "./overlay/statistics.ts";
import { Timeline } from "./overlay/timeline.ts";
import { currentRoute } from "./route.ts";
import { behind, closeUp, type Framing, highlightFraming, SIDE_ON } from "./scene/camera/camera.ts";
import { SceneView } from "./scene/view.ts";
import type { Seat } from "./server/seat.ts";
import { Sound } from "./sound/sound.ts";

/** While the playhead stands still, the overlays are written only this often, to spare batteries. */
const IDLE_SECONDS = 0.1;

/** Plays a bout from any source: a playhead moves through it, and the rest draw that instant. */
export class Viewer {
  readonly view = openView();
  readonly inspector = new Inspector();
  playhead?: Playhead;
  /** The seat that this page holds. */
  seat?: Seat;
  #scoreboard = new Scoreboard();
  #timeline = new Timeline();
  #highlightsButton = new HighlightsButton();
  #sound = new Sound();
  #overlays = [
    this.#highlightsButton,
    this.#scoreboard,
    this.#timeline,
    this.#sound,
    new Banner(),
    new CountCard(),
    new Statistics(),
    new Sharing(() => this.inspector.shown),
  ];
  #clip?: Clip;
  /** The instant that the overlays show, and the seconds since they were written. */
  #written: { time?: number; age: number } = { age: Infinity };

  constructor() {
    listenToKeys(() => this.playhead, {
      c: () => this.view?.camera.resume(),
      v: () => this.#sound.toggle(),
      y: () => this.inspector.toggle(),
      "?": () => element("help").togglePopover(),
    });
    addEventListener("hashchange", () => this.#obeyAddress());
    // A button that kept the focus from a click would take the space bar too.
    element("tools").onmousedown = (event) => event.preventDefault();
    addEventListener("click", ({ target, detail }) => {
      if (detail > 0 && target instanceof Element) target.closest("button")?.blur();
    });
    let before: number | undefined;
    const draw = (now: number) => {
      requestAnimationFrame(draw);
      this.#draw((now - (before ?? now)) / 1000);
      before = now;
    };
    requestAnimationFrame(draw);
  }

  /** Whether someone is looking into this bout, and would not want the next in its place. */
  get inUse(): boolean {
    const { playhead, inspector } = this;
    return inspector.shown !== undefined || (playhead?.steered === true && !playhead.atEnd);
  }

  show(buffer: BoutBuffer | undefined): void {
    const before = this.playhead;
    if (buffer === before?.buffer) return;
    this.playhead = buffer && new Playhead(buffer);
    this.#timeline.attach(this.playhead);
    if (before && before.buffer.bout === buffer?.bout) return this.playhead?.takeOver(before);
    document.title = buffer ? `${buffer.title} · Leitai` : "Leitai";
    this.view?.stage(buffer?.setup);
    this.view?.camera.cut();
    setSeatColours(buffer);
    this.#scoreboard.seat(buffer);
    this.inspector.shown = undefined;
    this.#obeyAddress();
  }

  #obeyAddress(): void {
    const { t, why, play } = currentRoute();
    if (!this.playhead) return;
    this.#highlightsButton.awaited = play === "highlights";
    if (why !== undefined && why < this.playhead.buffer.names.length) this.inspector.shown = why;
    if (t === undefined) return;
    this.playhead.playing = false;
    this.playhead.cue(t);
  }

  #draw(seconds: number): void {
    const { playhead, view } = this;
    const boxer = playhead?.buffer.live ? this.seat?.number : undefined;
    if (playhead) playhead.seated = boxer !== undefined;
    playhead?.advance(seconds);
    this.#written.age += seconds;
    if (playhead?.time !== this.#written.time || this.#written.age > IDLE_SECONDS) {
      this.#written = { time: playhead?.time, age: 0 };
      this.#write(boxer);
    }
    if (!view) return;
    if (playhead?.clip !== this.#clip) view.camera.cut();
    this.#clip = playhead?.clip;
    view.camera.framing = this.#framing(boxer);
    view.draw(playhead, seconds);
  }

  #write(boxer: number | undefined): void {
    element("keys").hidden = !this.playhead;
    element("playback-keys").hidden = boxer !== undefined;
    element("live-key").hidden = !this.playhead?.buffer.live;
    this.#scoreboard.mine = boxer;
    for (const overlay of this.#overlays) overlay.draw(this.playhead);
    const plan = this.inspector.draw(this.playhead, this.seat);
    this.view?.rolloutPaths.show(plan, this.inspector.singledOut);
  }

  #framing(boxer: number | undefined): Framing {
    if (!element("inspector").hidden) return closeUp(this.inspector.shown);
    if (this.#clip) return highlightFraming(this.#clip);
    return boxer === undefined ? SIDE_ON : behind(boxer);
  }
}

function openView(): SceneView | undefined {
  try {
    return new SceneView(element("view", HTMLCanvasElement));
  } catch (error) {
    console.error(error);
    element("no-graphics").hidden = false;
  }
}
