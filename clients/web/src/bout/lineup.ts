const COLOURS = ["Red", "Blue", "Green", "Gold"];

/** Who is on whose side, and what the broadcast calls them. With no teams, each seat is one. */
export class Lineup {
  /** Each team's seats. */
  readonly teams: number[][];
  #sides: number[];

  constructor(seats: { team: number }[]) {
    this.#sides = seats.map(({ team }) => team);
    this.teams = [...Map.groupBy(this.#sides.keys(), (seat) => this.team(seat)).values()];
  }

  /** For `count` seats, from team sizes as the rules spell them: "2v2", or "" for none. */
  static of(sizes: string, count: number): Lineup {
    const sides = sizes.split("v").flatMap((size, team) => Array(Number(size)).fill(team));
    return new Lineup(Array.from({ length: count }, (_, seat) => ({ team: sides[seat] ?? seat })));
  }

  get crowded(): boolean {
    return this.#sides.length > 2;
  }

  team(seat: number): number {
    return this.#sides[seat] ?? seat;
  }

  /** The seats of its team, itself among them. */
  mates(seat: number): number[] {
    return this.teams.find((seats) => seats.includes(seat)) ?? [seat];
  }

  /** As in "red", or "red 2" for the second of a team. */
  colour(seat: number): string {
    const mates = this.mates(seat);
    return this.#hue(seat).toLowerCase() + (mates.length > 1 ? ` ${mates.indexOf(seat) + 1}` : "");
  }

  /** As in "Red corner", or "Red corner 2" for the second of a team. */
  corner(seat: number): string {
    const mates = this.mates(seat);
    return `${this.#hue(seat)} corner${mates.length > 1 ? ` ${mates.indexOf(seat) + 1}` : ""}`;
  }

  /** As in "Red team", or "Red" for someone who fights alone. */
  side(seat: number): string {
    return this.#hue(seat) + (this.mates(seat).length > 1 ? " team" : "");
  }

  /** As in "ann & bob v cy". */
  title(names: string[]): string {
    return this.teams.map((seats) => seats.map((seat) => names[seat]).join(" & ")).join(" v ");
  }

  /** The teams to the left of the clock, and to its right. Each joins the shorter column. */
  get columns(): [number[][], number[][]] {
    const [left, right]: [number[][], number[][]] = [[], []];
    for (const seats of this.teams) {
      (right.flat().length < left.flat().length ? right : left).push(seats);
    }
    return [left, right];
  }

  #hue(seat: number): string {
    return COLOURS[this.team(seat)] ?? `Side ${this.team(seat)}`;
  }
}
