import type { BoutBuffer } from "./buffer.ts";
import { type Clip, pickHighlights, speedAt } from "./highlights.ts";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2];

/** Seconds by which a live picture trails the newest pose, to absorb uneven arrivals. */
const LIVE_DELAY = 0.3;
/** The same for someone in a seat, who would rather see a punch coming than see it smoothly. */
const SEAT_DELAY = 0.06;
/** After a longer lag, as in a tab that was hidden, a live picture jumps ahead. */
const LONGEST_DELAY = 1.5;
/** Highlights wait for a slow frame, which would otherwise step over the hit. */
const LONGEST_FRAME = 0.25;

/** Which instant of a bout is on screen. */
export class Playhead {
  time = 0;
  speed = 1;
  playing = true;
  /** Whether the picture keeps up with the server rather than playing at `speed`. */
  following: boolean;
  seated = false;
  /** Whether someone chose this instant or speed, rather than letting the bout play. */
  steered = false;
  /** The highlights, while they play, and which of them is on. */
  highlights?: { clips: Clip[]; index: number };
  #rate = 0;
  #cue?: number;

  constructor(readonly buffer: BoutBuffer) {
    this.following = buffer.live;
  }

  get atEnd(): boolean {
    return this.buffer.complete && this.time >= this.buffer.end;
  }

  get clip(): Clip | undefined {
    return this.highlights?.clips[this.highlights.index];
  }

  advance(seconds: number): void {
    const lag = this.buffer.end - this.time;
    const delay = this.seated ? SEAT_DELAY : LIVE_DELAY;
    if (this.#cue !== undefined) {
      if (this.buffer.complete || this.buffer.end >= this.#cue) this.seek(this.#cue);
    } else if (this.highlights) {
      if (this.playing) this.#advanceHighlights(this.highlights, seconds);
    } else if (this.following && lag > LONGEST_DELAY) {
      this.#moveTo(this.buffer.end - delay);
    } else if (this.following && this.buffer.live) {
      // A rate in proportion to the lag settles at the server's pace, even a slow server's.
      this.#rate += (lag / delay - this.#rate) * (1 - Math.exp(-3 * seconds / delay));
      this.#moveTo(lag < 1e-3 ? this.buffer.end : this.time + this.#rate * seconds);
    } else {
      this.#moveTo(this.time + (this.playing ? this.speed * seconds : 0));
    }
  }

  seek(time: number): void {
    [this.following, this.steered] = [false, true];
    this.#cue = this.highlights = undefined;
    this.#moveTo(time);
  }

  stopAt(time: number): void {
    this.playing = false;
    this.seek(time);
  }

  /** Seek once the bout has arrived that far. */
  cue(time: number): void {
    this.seek(time);
    this.#cue = time;
  }

  /** Carry on from where `other` was, on an earlier copy of the same bout. */
  takeOver(other: Playhead): void {
    if (other.following && this.following) return;
    [this.speed, this.playing] = [other.speed, other.playing];
    this.cue(other.#cue ?? other.time);
    this.steered = other.steered;
  }

  toggle(): void {
    const again = this.atEnd;
    if (again || !this.highlights) this.seek(again ? this.buffer.start : this.time);
    this.playing = again || !this.playing;
  }

  /** Play the highlights of a bout that is over, or leave them for the instant on screen. */
  toggleHighlights(): void {
    if (this.highlights) return this.seek(this.time);
    const clips = this.buffer.complete ? pickHighlights(this.buffer.events) : [];
    if (!clips[0]) return;
    this.seek(clips[0].from);
    [this.highlights, this.playing] = [{ clips, index: 0 }, true];
  }

  /** Move `steps` along `SPEEDS`, stopping at either end unless told to `wrap`. */
  shiftSpeed(steps: number, wrap = false): void {
    const index = SPEEDS.indexOf(this.speed) + steps;
    this.speed = (wrap ? SPEEDS.at(index % SPEEDS.length) : SPEEDS[index]) ?? this.speed;
    [this.following, this.steered] = [false, true];
  }

  follow(): void {
    if (!this.buffer.live) return;
    [this.following, this.playing, this.speed, this.#cue] = [true, true, 1, undefined];
    this.steered = false;
  }

  #advanceHighlights(highlights: NonNullable<Playhead["highlights"]>, seconds: number): void {
    const clip = highlights.clips[highlights.index]!;
    this.#moveTo(
      this.time + Math.min(seconds, LONGEST_FRAME) * this.speed * speedAt(clip, this.time),
    );
    if (this.time < Math.min(clip.to, this.buffer.end)) return;
    const next = highlights.clips[++highlights.index];
    if (next) this.#moveTo(next.from);
    else this.seek(Infinity);
  }

  #moveTo(time: number): void {
    this.time = Math.min(Math.max(time, this.buffer.start), this.buffer.end);
  }
}
