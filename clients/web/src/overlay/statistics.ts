import type { Playhead } from "../bout/playhead.ts";
import type { BoutEvent } from "../bout/records.ts";
import { element, inColour, make, refill } from "./dom.ts";

const ROWS: Record<string, (events: BoutEvent[], seat: number) => number | string> = {
  Landed: (events, seat) => hits(events, seat).length,
  Blocks: (events, seat) =>
    events.filter((event) => event.kind === "block" && event.on === seat).length,
  Knockdowns: (events, seat) =>
    events.filter((event) => event.kind === "fall" && event.by === seat).length,
  "Fastest m/s": (events, seat) =>
    Math.max(0, ...hits(events, seat).map((hit) => hit.speed)).toFixed(1),
};

/** The bout in figures, once it is over. */
export class Statistics {
  #root = element("statistics");

  draw(playhead: Playhead | undefined): void {
    this.#root.hidden = !playhead?.atEnd || playhead.buffer.empty;
    if (!playhead?.atEnd) return;
    const { events, names, bout } = playhead.buffer;
    refill(this.#root, [bout, events.length], () =>
      Object.entries(ROWS).map(([title, count]) => {
        const figures = names.map((_, seat) =>
          inColour(seat, make("b", "", `${count(events, seat)}`))
        );
        return make("li", "", make("span", "", title), ...figures);
      }));
  }
}

function hits(events: BoutEvent[], seat: number) {
  return events.filter((event) => event.kind === "hit").filter((hit) => hit.by === seat);
}
