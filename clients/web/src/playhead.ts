import type { Tape } from "./tape.ts";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2];

/** Seconds by which a live picture trails the newest pose, to absorb uneven arrivals. */
const LIVE_DELAY = 0.3;
/** After a longer lag, as in a tab that was hidden, a live picture jumps ahead. */
const LONGEST_DELAY = 1.5;
const RATE_SMOOTHING_SECONDS = 0.1;

/** Which instant of a tape is on screen. */
export class Playhead {
  time = 0;
  speed = 1;
  playing = true;
  /** Whether the picture keeps up with the server rather than playing at `speed`. */
  following: boolean;
  #rate = 0;

  constructor(readonly tape: Tape) {
    this.following = tape.state !== "recorded";
  }

  get atEnd(): boolean {
    return !this.tape.live && this.time >= this.tape.end;
  }

  advance(seconds: number): void {
    const lag = this.tape.end - this.time;
    if (this.following && lag > LONGEST_DELAY) {
      this.#moveTo(this.tape.end - LIVE_DELAY);
    } else if (this.following && this.tape.live) {
      // A rate in proportion to the lag settles at the server's pace, even a slow server's.
      const share = 1 - Math.exp(-seconds / RATE_SMOOTHING_SECONDS);
      this.#rate += (lag / LIVE_DELAY - this.#rate) * share;
      this.#moveTo(this.time + this.#rate * seconds);
    } else {
      this.#moveTo(this.time + (this.playing ? this.speed * seconds : 0));
    }
  }

  seek(time: number): void {
    this.following = false;
    this.#moveTo(time);
  }

  toggle(): void {
    const again = this.atEnd;
    this.seek(again ? this.tape.start : this.time);
    this.playing = again || !this.playing;
  }

  /** Move `steps` along `SPEEDS`, stopping at either end unless told to `wrap`. */
  shiftSpeed(steps: number, wrap = false): void {
    const index = SPEEDS.indexOf(this.speed) + steps;
    this.speed = (wrap ? SPEEDS.at(index % SPEEDS.length) : SPEEDS[index]) ?? this.speed;
    this.following = false;
  }

  follow(): void {
    if (this.tape.live) [this.following, this.playing, this.speed] = [true, true, 1];
  }

  #moveTo(time: number): void {
    this.time = Math.min(Math.max(time, this.tape.start), this.tape.end);
  }
}
