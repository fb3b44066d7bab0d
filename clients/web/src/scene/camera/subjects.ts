import type { Playhead } from "../../bout/playhead.ts";
import type { FighterRoot } from "../fighters/link_tree.ts";

/** The fighters that a camera may follow at one instant: not those who lie out in a corner. */
export class Subjects {
  #fighters: FighterRoot[];

  constructor(fighters: FighterRoot[], private playhead: Playhead | undefined) {
    const gone = playhead && departed(playhead);
    this.#fighters = fighters.filter(({ seat, position }) =>
      !gone?.has(seat) && position.length() < 100
    );
  }

  /** The rows of the scoreboard's longer column, which hang over the picture. */
  get rows(): number {
    const rows = (teams: number[][]) =>
      teams.flat().length + teams.filter((seats) => seats.length > 1).length;
    return Math.max(1, ...this.playhead?.buffer.lineup.columns.map(rows) ?? []);
  }

  /** Those in `seats`, a lone one with its nearest opponent, or else everyone. */
  pick(seats: number[] = []): FighterRoot[] {
    const picked = seats.flatMap((seat) => this.#fighters.filter((one) => one.seat === seat));
    const [first, second] = picked;
    if (!first) return [...this.#fighters];
    if (second) return picked;
    const mates = this.playhead?.buffer.lineup.mates(first.seat) ?? [first.seat];
    const gap = ({ position }: FighterRoot) => position.distanceTo(first.position);
    const opponents = this.#fighters.filter(({ seat }) => !mates.includes(seat));
    return [first, ...opponents.sort((one, other) => gap(one) - gap(other)).slice(0, 1)];
  }
}

/** A fighter who is out stays in the picture until a restart takes him away. */
function departed({ buffer, time }: Playhead): Set<number> {
  const restart = buffer.recent(time, Infinity).findLast((event) => event.kind === "restart");
  return buffer.outs(restart?.time ?? -1);
}
