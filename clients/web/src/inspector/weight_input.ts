import { make } from "../overlay/dom.ts";
import { toast } from "../overlay/toast.ts";

export interface Scale {
  most: number;
  /** The slider's right-hand end. A larger weight can be typed. */
  reach: number;
  /** Above one, more of the slider goes to small weights. */
  power: number;
}

/** A weight, as a slider and a number that follow each other. It is sent on letting go. */
export class WeightInput {
  readonly root: HTMLElement;
  #slider = make("input", "");
  #number = make("input", "");
  #shown?: number;

  constructor(label: string, private scale: Scale, send: (weight: number) => void) {
    const range = { min: 0, step: "any" };
    Object.assign(this.#slider, { ...range, type: "range", max: 1, ariaLabel: `${label} slider` });
    Object.assign(this.#number, { ...range, type: "number", max: scale.most, required: true });
    this.#number.ariaLabel = `${label} weight`;
    this.#slider.oninput = () => {
      const weight = scale.reach * this.#slider.valueAsNumber ** scale.power;
      this.#number.valueAsNumber = Number(weight.toFixed(weight < 1 ? 2 : 1));
    };
    this.root = make("span", "weight-input", this.#slider, this.#number);
    this.root.onchange = () => {
      this.#shown = undefined;
      if (this.#number.validity.valid) send(this.#number.valueAsNumber);
      else toast(`The ${label} weight must be from 0 to ${scale.most}, so it stays as it was.`);
    };
  }

  /** Only a new value is written, so that one being typed or dragged is left alone. */
  draw(weight: number): void {
    if (weight === this.#shown) return;
    this.#shown = this.#number.valueAsNumber = weight;
    this.#slider.valueAsNumber = (weight / this.scale.reach) ** (1 / this.scale.power);
  }
}
