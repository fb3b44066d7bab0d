import type { Playhead } from "../bout/playhead.ts";
import { EPSILON } from "../bout/records.ts";
import { element, inColour, refill, setText } from "./dom.ts";
import { countSpan, type Mark, markOf } from "./timeline_marks.ts";
import { minutes } from "./words.ts";

/** A mark is named while the pointer, or a paused playhead, is within this many pixels of it. */
const REACH = 8;

/** The transport bar: play, scrub, speed, and a mark for each hit, fall, rise and fighter out. */
export class Timeline {
  #root = element("timeline");
  #track = element("track");
  #line = element("line");
  #markers = element("markers");
  #spans = element("spans");
  #label = element("mark-label");
  #scrubber = element("scrubber", HTMLInputElement);
  #play = element("play");
  #speed = element("speed");
  #live = element("live");
  #elapsed = element("elapsed");
  #marks: Mark[] = [];
  #eventsMarked = 0;
  /** How far along the track the pointer is, from 0 to 1, while it is over it. */
  #pointer?: number;
  #width = 0;

  constructor() {
    new ResizeObserver(() => this.#width = this.#track.clientWidth).observe(this.#track);
    this.#scrubber.onpointermove = ({ offsetX }) => this.#pointer = offsetX / this.#width;
    this.#scrubber.onpointerleave = () => this.#pointer = undefined;
  }

  attach(playhead: Playhead | undefined): void {
    this.#markers.replaceChildren();
    [this.#marks, this.#eventsMarked] = [[], 0];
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
    this.#mark(playhead);
    this.#name(playhead, length);
    this.#track.style.setProperty("--length", String(length));
    this.#line.style.setProperty("--played", `${(100 * time / length).toFixed(2)}%`);
    this.#scrubber.max = String(length);
    this.#scrubber.valueAsNumber = time;
    this.#play.ariaLabel = playhead.playing && !playhead.atEnd ? "Pause" : "Play";
    this.#live.hidden = !buffer.live;
    this.#live.ariaPressed = String(playhead.following);
    setText(this.#elapsed, minutes(time, 1));
    setText(this.#speed, `${playhead.speed}×`);
  }

  #mark({ buffer }: Playhead): void {
    const { events, counts, end } = buffer;
    const added = events.slice(this.#eventsMarked).flatMap((event) => markOf(event, buffer));
    this.#eventsMarked = events.length;
    this.#marks.push(...added);
    this.#markers.append(...added.map((mark) => mark.element));
    const key = counts.map(({ seat, from, to }) => [seat, from, Math.min(to, end)]);
    refill(this.#spans, key, () => counts.map((count) => countSpan(count, end)));
  }

  #name({ playing, time }: Playhead, length: number): void {
    const at = this.#pointer === undefined ? (playing ? NaN : time) : this.#pointer * length;
    const gap = (mark: Mark) => Math.abs(mark.time - at) / length * this.#width;
    const near = this.#marks.filter((mark) => gap(mark) <= REACH);
    // Of two that come together, a playhead is on the one that has happened.
    const ahead = (mark: Mark) => Number(this.#pointer === undefined && mark.time > time + EPSILON);
    const [mark] = near.sort((one, other) => ahead(one) - ahead(other) || gap(one) - gap(other));
    this.#label.hidden = !mark;
    if (!mark) return;
    setText(inColour(mark.seat, this.#label), mark.label());
    this.#label.style.setProperty("--time", String(mark.time));
  }
}
