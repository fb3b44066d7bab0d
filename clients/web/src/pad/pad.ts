import { element, inColour, isTyping, make } from "../overlay/dom.ts";
import { spaced } from "../overlay/words.ts";
import type { Seat } from "../server/seat.ts";
import { bind, type Binding, DIRECTIONS } from "./bindings.ts";
import { Steering } from "./steering.ts";

/** Boxing from a seat. The buttons are for fingers, and show the keys that do the same. */
export class Pad {
  #root = element("pad");
  #seat?: Seat;
  #steering?: Steering;
  #bindings: Binding[] = [];

  constructor() {
    // Ahead of the timeline's keys, some of which a boxer needs.
    addEventListener("keydown", (event) => this.#press(event), { capture: true });
    addEventListener("keyup", (event) => this.#steering?.release(event.code));
    addEventListener("blur", () => this.#steering?.releaseAll());
    this.#root.oncontextmenu = this.#root.onmousedown = (event) => event.preventDefault();
  }

  attach(seat: Seat | undefined): void {
    if (seat === this.#seat) return;
    this.#steering?.releaseAll();
    [this.#seat, this.#steering, this.#bindings] = [seat, undefined, bind(seat?.moves ?? [])];
    this.#root.hidden = !seat;
    if (!seat) return;
    inColour(seat.number, this.#root);
    this.#layOutMoves(seat);
    this.#layOutDirections(seat);
  }

  #press(event: KeyboardEvent): void {
    const sliding = event.key.startsWith("Arrow") && event.target instanceof HTMLInputElement;
    if (!this.#seat || sliding || isTyping(event)) return;
    const direction = DIRECTIONS.find(({ codes }) => codes.includes(event.code));
    const binding = this.#bindings.find(({ code }) => code === event.code);
    if (direction) this.#steering?.hold(event.code, direction);
    else if (binding && !event.repeat) this.#seat.request(binding.move);
    if (direction || binding) event.preventDefault();
  }

  #layOutMoves(seat: Seat): void {
    const keys = new Map(this.#bindings.map((binding) => {
      const made = key(spaced(binding.move), binding.code);
      // On the way down, as a click comes too late for a boxer. One with no pointer still counts.
      made.onpointerdown = () => seat.request(binding.move);
      made.onclick = ({ detail }) => detail === 0 && seat.request(binding.move);
      return [binding, made];
    }));
    for (const [id, strikes] of [["strikes", true], ["defences", false]] as const) {
      const group = this.#bindings.filter((binding) => binding.strikes === strikes);
      element(id).replaceChildren(...group.map((binding) => keys.get(binding)!));
    }
    seat.onMove = (move) =>
      keys.forEach((made, bound) => made.classList.toggle("on", bound.move === move));
  }

  #layOutDirections(seat: Seat): void {
    const keys = new Map(DIRECTIONS.map((way) => [way, key(way.name, way.codes[0])]));
    const steering = this.#steering = new Steering(seat, (held) => {
      keys.forEach((made, way) => made.classList.toggle("on", held.has(way)));
    });
    keys.forEach((made, way) => {
      made.onpointerdown = ({ pointerId }) => steering.hold(`${pointerId}`, way);
      made.onpointerup = made.onpointerleave = ({ pointerId }) => steering.release(`${pointerId}`);
    });
    element("directions").replaceChildren(...keys.values());
  }
}

function key(label: string, code = ""): HTMLButtonElement {
  const cap = make("kbd", "", code.replace(/^(Key|Digit)/, ""));
  return Object.assign(make("button", "", cap, label), { type: "button", ariaLabel: label });
}
