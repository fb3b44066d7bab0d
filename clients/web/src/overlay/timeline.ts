import type { Playhead } from "../bout/playhead.ts";
import { type BoutEvent, force } from "../bout/records.ts";
import { element, inColour, make, setText } from "./dom.ts";
import { minutes } from "./words.ts";

/** The transport bar: play, scrub, speed, and a marker for each hit, fall and fighter out. */
export class Timeline {
  #root = element("timeline");
  #line = element("line");
  #markers = element("markers");
  #scrubber = element("scrubber", HTMLInputElement);
  #play = element("play");
  #speed = element("speed");
  #live = element("live");
  #elapsed = element("elapsed");
  #marked = 0;

  attach(playhead: Playhead | undefined): void {
    this.#markers.replaceChildren();
    this.#marked = 0;
    this.#play.onclick = () => playhead?.toggle();
    this.#speed.onclick = () => playhead?.shiftSpeed(-1, true);
    this.#live.onclick = () => playhead?.follow();
    this.#scrubber.oninput = () => playhead?.stopAt(this.#scrubber.valueAsNumber);
  }

  draw(playhead: Playhead | undefined): void {
    this.#root.hidden = !playhead || playhead.buffer.empty;
    if (!playhead) return;
    const { buffer, time } = playhead;
    const { rounds = 1, round_seconds = 0 } = buffer.setup.scene.rules;
    const length = Math.max(buffer.end, buffer.live ? rounds * round_seconds : 0, 1e-3);
    const below = buffer.lineup.columns[1].flat();
    this.#markers.append(...buffer.events.slice(this.#marked).flatMap((one) => marker(one, below)));
    this.#marked = buffer.events.length;
    this.#markers.style.setProperty("--length", String(length));
    this.#line.style.setProperty("--played", `${(100 * time / length).toFixed(2)}%`);
    this.#scrubber.max = String(length);
    this.#scrubber.valueAsNumber = time;
    this.#play.ariaLabel = playhead.playing && !playhead.atEnd ? "Pause" : "Play";
    this.#live.hidden = !buffer.live;
    this.#live.ariaPressed = String(playhead.following);
    setText(this.#elapsed, minutes(time, 1));
    setText(this.#speed, `${playhead.speed}×`);
  }
}

/** Hits by the seats in `below` hang from the line, and the others' stand on it. */
function marker(event: BoutEvent, below: number[]): HTMLElement[] {
  if (event.kind !== "hit" && event.kind !== "fall" && event.kind !== "out") return [];
  const mark = make("i", `marker ${event.kind}`);
  mark.style.setProperty("--time", String(event.time));
  if (event.kind === "hit") {
    inColour(event.by, mark).classList.toggle("below", below.includes(event.by));
    mark.style.setProperty("--force", String(force(event)));
  }
  return [event.kind === "out" ? inColour(event.seat, mark) : mark];
}
