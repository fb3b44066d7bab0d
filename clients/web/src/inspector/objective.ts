import type { AgentState } from "../bout/inspector_notes.ts";
import { element, make, refill, setText } from "../overlay/dom.ts";
import { signed, spaced } from "../overlay/words.ts";
import type { Seat } from "../server/seat.ts";
import { BarRow } from "./bar_row.ts";
import { WeightInput } from "./weight_input.ts";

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
  #rows = new Map<string, [BarRow, HTMLElement, WeightInput | undefined]>();

  draw({ weights, plan }: AgentState, seat: Seat | undefined): void {
    const terms = [...new Set([...weights.keys(), ...plan?.terms.keys() ?? []])];
    refill(this.#list, [terms, seat?.id], () => {
      this.#rows.clear();
      return terms.map((term) => this.#build(term, weights.has(term) ? seat : undefined));
    });
    for (const [term, [row, factor, editor]] of this.#rows) {
      const [score, weight] = [plan?.terms.get(term), weights.get(term)];
      row.drawScore(score === undefined ? "–" : signed(score), score ?? 0);
      setText(factor, weight === undefined ? "" : `×${weight}`);
      editor?.draw(seat?.weight(term) ?? 0);
    }
  }

  #build(term: string, seat: Seat | undefined): HTMLElement {
    const factor = make("small", "");
    const editor = seat &&
      new WeightInput(spaced(term), SCALE, (weight) => seat.weigh(term, weight));
    const row = new BarRow(spaced(term), editor?.root ?? factor);
    row.root.title = MEANINGS.get(term) ?? "";
    this.#rows.set(term, [row, factor, editor]);
    return row.root;
  }
}
