import type { Playhead } from "../playhead.ts";
import type { Figure } from "./rig.ts";

/** The fighters that a camera may follow at one instant: not those who lie out in a corner. */
export class Cast {
  #figures: Figure[];

  constructor(figures: Figure[], private playhead: Playhead | undefined) {
    const gone = playhead && departed(playhead);
    this.#figures = figures.filter(({ seat, position }) =>
      !gone?.has(seat) && position.length() < 100
    );
  }

  /** The rows of the scoreboard's longer column, which hang over the picture. */
  get rows(): number {
    const rows = (teams: number[][]) =>
      teams.flat().length + teams.filter((seats) => seats.length > 1).length;
    return Math.max(1, ...this.playhead?.tape.lineup.columns.map(rows) ?? []);
  }

  /** Those in `seats`, a lone one with its nearest opponent, or else everyone. */
  pick(seats: number[] = []): Figure[] {
    const picked = seats.flatMap((seat) => this.#figures.filter((one) => one.seat === seat));
    const [first, second] = picked;
    if (!first) return [...this.#figures];
    if (second) return picked;
    const mates = this.playhead?.tape.lineup.mates(first.seat) ?? [first.seat];
    const gap = ({ position }: Figure) => position.distanceTo(first.position);
    const opponents = this.#figures.filter(({ seat }) => !mates.includes(seat));
    return [first, ...opponents.sort((one, other) => gap(one) - gap(other)).slice(0, 1)];
  }
}

/** A fighter who is out stays in the picture until a restart takes him away. */
function departed({ tape, time }: Playhead): Set<number> {
  const restart = tape.recent(time, Infinity).findLast((event) => event.kind === "restart");
  return tape.outs(restart?.time ?? -1);
}
