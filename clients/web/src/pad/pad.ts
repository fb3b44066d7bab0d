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

  /** `onOrder` is called as a key or a finger boxes. */
  constructor(private onOrder: () => void) {
    // Ahead of the timeline's keys, some of which a boxer needs.
    addEventListener("keydown", (event) => this.#press(event), { capture: true });
    addEventListener("keyup", (event) => this.#steering?.release(event.code));
    addEventListener("blur", () => this.#steering?.releaseAll());
    this.#root.onpointerdown = onOrder;
    this.#root.oncontextmenu = this.#root.onmousedown = (event) => event.preventDefault();
  }

  attach(seat: Seat | undefined): void {
    if (seat === this.#seat) return;
    this.#steering?.releaseAll();
    [this.#seat, this.#steering, this.#bindings] = [seat, undefined, bind(seat?.moves ?? [])];
    this.#root.hidden = !seat;
    element("boxing-keys").replaceChildren(...seat ? keyCard(this.#bindings) : []);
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
    if (!direction && !binding) return;
    event.preventDefault();
    this.onOrder();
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

function keyCard(bindings: Binding[]): HTMLElement[] {
  const row = (codes: string[], label: string) => [
    make("dt", "", ...codes.flatMap((code) => [cap(code), " "])),
    make("dd", "", label),
  ];
  return [
    ...row(DIRECTIONS.map(({ codes }) => codes[0]!), "walk"),
    ...bindings.flatMap(({ move, code }) => code ? row([code], spaced(move)) : []),
  ];
}

function cap(code: string): HTMLElement {
  return make("kbd", "", code.replace(/^(Key|Digit)/, ""));
}

function key(label: string, code = ""): HTMLButtonElement {
  return Object.assign(make("button", "", cap(code), label), { type: "button", ariaLabel: label });
}
