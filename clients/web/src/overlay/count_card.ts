import { type Count, numberAt } from "../bout/counts.ts";
import type { Playhead } from "../bout/playhead.ts";
import { element, inColour, make, refill } from "./dom.ts";

/** A longer count has no row of pips. */
const MOST_PIPS = 12;

/** The referee's count over each fighter who is down, under the clock. */
export class CountCard {
  #root = element("counts");

  draw(playhead: Playhead | undefined): void {
    const { buffer, time = 0 } = playhead ?? {};
    const limit = Math.ceil(buffer?.setup.scene.rules.falls?.rise_seconds ?? 0);
    const shown = (buffer?.countsAt(time) ?? []).map((count): [Count, number] => {
      return [count, numberAt(count, time)];
    });
    const key = [buffer?.bout, shown.map(([{ seat }, number]) => [seat, number])];
    refill(this.#root, key, () => shown.map(([{ seat }, number]) => card(seat, number, limit)));
  }
}

function card(seat: number, number: number, limit: number): HTMLElement {
  const length = limit <= MOST_PIPS ? limit : 0;
  const pips = Array.from({ length }, (_, at) => make("i", at < number ? "counted" : ""));
  const parts = [make("small", "", "Count"), make("b", "", `${number}`), make("span", "", ...pips)];
  return inColour(seat, make("div", "count", ...parts));
}
