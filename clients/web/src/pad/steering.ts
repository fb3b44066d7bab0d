import type { Seat } from "../server/seat.ts";
import type { DIRECTIONS } from "./bindings.ts";

/** An order outlasts a few repeats, and no more: a page that freezes stops walking. */
const REPEAT_MS = 200;
const ORDER_SECONDS = 0.6;
/** Seconds for which the fighter stands still after the last key is let go. */
const HALT_SECONDS = 0.4;

type Direction = typeof DIRECTIONS[number];

/** Turns the directions that keys and fingers hold down into footwork orders. */
export class Steering {
  #held = new Map<string, Direction>();
  #timer?: ReturnType<typeof setTimeout>;

  constructor(private seat: Seat, private onChange: (held: Set<Direction>) => void) {}

  /** `holder` names the key or the finger. */
  hold(holder: string, direction: Direction): void {
    if (this.#held.get(holder) === direction) return;
    this.#held.set(holder, direction);
    this.#steer();
  }

  release(holder: string): void {
    if (this.#held.delete(holder)) this.#steer();
  }

  releaseAll(): void {
    for (const holder of [...this.#held.keys()]) this.release(holder);
  }

  #steer(): void {
    const held = new Set(this.#held.values());
    const speed = (axis: "forward" | "left") => [...held].reduce((sum, way) => sum + way[axis], 0);
    this.seat.steer(speed("forward"), speed("left"), held.size ? ORDER_SECONDS : HALT_SECONDS);
    clearTimeout(this.#timer);
    if (held.size) this.#timer = setTimeout(() => this.#steer(), REPEAT_MS);
    this.onChange(held);
  }
}
