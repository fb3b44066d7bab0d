import type { Thought } from "../notebook.ts";
import { element, make, refill, setText } from "../overlay/dom.ts";
import { signed, spaced } from "../overlay/words.ts";
import type { Seat } from "../server/seat.ts";
import { Dial } from "./dial.ts";
import { Gauge } from "./gauge.ts";

const SCALE = { most: 1000, reach: 10, power: 3 };
const MEANINGS = new Map([
  ["attack", "Bring a hand to a critical part, past the arms"],
  ["defence", "Bring a forearm to the opponent's hand"],
  ["impact", "Land fast, on a part worth points"],
  ["guard", "Keep to the guard pose"],
  ["range", "Keep the preferred distance"],
  ["balance", "Keep the hips level and up"],
  ["effort", "Move no more than needed"],
  ["ropes", "Stay off the ropes"],
  ["circling", "Drift sideways"],
  ["crowd", "Keep clear of everyone but the opponent"],
]);

/** Each term's weight, and what it added to the chosen rollout's score. */
export class Objective {
  #list = element("terms");
  #rows = new Map<string, [Gauge, HTMLElement, Dial | undefined]>();

  draw({ weights, plan }: Thought, seat: Seat | undefined): void {
    const terms = [...new Set([...weights.keys(), ...plan?.terms.keys() ?? []])];
    refill(this.#list, [terms, seat?.id], () => {
      this.#rows.clear();
      return terms.map((term) => this.#build(term, weights.has(term) ? seat : undefined));
    });
    for (const [term, [gauge, factor, dial]] of this.#rows) {
      const [score, weight] = [plan?.terms.get(term), weights.get(term)];
      gauge.drawScore(score === undefined ? "–" : signed(score), score ?? 0);
      setText(factor, weight === undefined ? "" : `×${weight}`);
      dial?.draw(seat?.weight(term) ?? 0);
    }
  }

  #build(term: string, seat: Seat | undefined): HTMLElement {
    const factor = make("small", "");
    const dial = seat && new Dial(spaced(term), SCALE, (weight) => seat.weigh(term, weight));
    const gauge = new Gauge(spaced(term), dial?.root ?? factor);
    gauge.root.title = MEANINGS.get(term) ?? "";
    this.#rows.set(term, [gauge, factor, dial]);
    return gauge.root;
  }
}
