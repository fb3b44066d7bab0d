import { type Create, type Hello, isLive } from "../protocol.ts";
import type { Tuner } from "../tuner.ts";
import { element, make, setText } from "./dom.ts";
import { corner } from "./words.ts";

const SEATS = [0, 1];

/** The form that starts a bout between built-in strategies. */
export class Matchmaker {
  #form = element("matchmaker", HTMLFormElement);
  #opener = element("new-bout");
  #seconds = element("seconds", HTMLInputElement);
  #seed = element("seed", HTMLInputElement);
  #hello?: Hello;
  #featured?: string;
  #wanted = false;

  constructor(create: (request: Create) => void) {
    this.#opener.onclick = () => {
      this.#wanted = !this.#wanted;
      this.#form.hidden = !this.#wanted;
    };
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      const picks = [...this.#form.querySelectorAll("select")];
      create({
        type: "create",
        seats: picks.map((pick) => ({ strategy: pick.value })),
        seconds: this.#seconds.valueAsNumber,
        seed: this.#seed.value ? this.#seed.valueAsNumber : null,
      });
    };
  }

  update({ status, hello, featured, refusal }: Tuner): void {
    if (hello && hello !== this.#hello) {
      this.#hello = hello;
      this.#seconds.max = String(hello.limits.round_seconds);
      element("picks").replaceChildren(...SEATS.map((seat) => picker(seat, hello)));
    }
    if (featured?.bout !== this.#featured && featured && isLive(featured)) this.#wanted = false;
    this.#featured = featured?.bout;
    const allowed = status === "connected" && Boolean(hello?.strategies.length);
    this.#form.hidden = !allowed || (featured !== undefined && !this.#wanted);
    this.#opener.hidden = !allowed || !featured;
    setText(element("refusal"), refusal);
  }
}

function picker(seat: number, { strategies }: Hello): HTMLElement {
  const pick = make("select", "", ...strategies.map(({ name }) => new Option(name, name)));
  const about = make("small", "");
  const describe = () => setText(about, strategies[pick.selectedIndex]?.description ?? "");
  pick.selectedIndex = Math.min(seat, strategies.length - 1);
  pick.onchange = describe;
  describe();
  const label = make("label", "", corner(seat), pick, about);
  label.dataset.seat = String(seat);
  return label;
}
