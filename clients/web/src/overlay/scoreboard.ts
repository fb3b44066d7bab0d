import type { Playhead } from "../playhead.ts";
import type { Hit } from "../records.ts";
import type { Tape } from "../tape.ts";
import { element, inColour, inTeamColour, make, setText } from "./dom.ts";
import { minutes, spaced } from "./words.ts";

/** Seconds for which a hit's caption stays under the name of the fighter who landed it. */
const CAPTION_SECONDS = 1.6;

/** One seat's name, score, health and latest hit. */
class Corner {
  readonly root: HTMLElement;
  #score = make("div", "score");
  #health = make("div", "health");
  #caption = make("bdi", "");
  #hit?: Hit;

  constructor(seat: number, name: string) {
    const plate = make("div", "name", make("bdi", "", name));
    const blow = make("div", "blow", this.#caption);
    this.root = inColour(seat, make("div", "corner", plate, this.#score, this.#health, blow));
    this.#health.role = "meter";
    this.#health.ariaLabel = "Health";
  }

  draw(score: number, health: number, hit: Hit | undefined, out: boolean): void {
    this.root.classList.toggle("out", out);
    setText(this.#score, score.toFixed(1));
    this.#health.style.setProperty("--health", Math.max(0, health).toFixed(3));
    this.#health.ariaValueNow = (100 * health).toFixed(0);
    if (hit === this.#hit) return;
    this.#hit = hit;
    this.#caption.replaceChildren(...(hit ? caption(hit) : []));
  }
}

/** A team's name and the sum of its scores, over its members. */
class Team {
  readonly root: HTMLElement;
  #total = make("div", "total");

  constructor(private seats: number[], { lineup }: Tape) {
    const plate = make("div", "team", make("bdi", "", lineup.side(seats[0]!)), this.#total);
    this.root = inTeamColour(lineup.team(seats[0]!), plate);
  }

  draw(scores: number[]): void {
    const sum = this.seats.reduce((sum, seat) => sum + (scores[seat] ?? 0), 0);
    setText(this.#total, sum.toFixed(1));
  }
}

function caption(hit: Hit): (Node | string)[] {
  return [
    make("b", "", `+${hit.points.toFixed(1)}`),
    ` ${spaced(hit.with)} · ${spaced(hit.part)}`,
    make("span", "", ` · ${hit.speed.toFixed(1)} m/s`),
  ];
}

export class Scoreboard {
  /** The seat that this page holds. */
  mine?: number;
  #root = element("scoreboard");
  #clock = element("clock");
  #round = element("round");
  #corners: Corner[] = [];
  #teams: Team[] = [];

  seat(tape: Tape | undefined): void {
    this.#corners = tape?.names.map((name, seat) => new Corner(seat, name)) ?? [];
    this.#teams = [];
    ["left-corners", "right-corners"].forEach((id, side) => {
      const teams = tape?.lineup.columns[side]?.map((seats) => this.#plates(seats, tape));
      element(id).replaceChildren(...teams ?? []);
    });
  }

  #plates(seats: number[], tape: Tape): HTMLElement {
    const plates = make("div", "side", ...seats.map((seat) => this.#corners[seat]!.root));
    if (seats.length > 1) {
      const team = new Team(seats, tape);
      this.#teams.push(team);
      plates.prepend(team.root);
    }
    return plates;
  }

  draw(playhead: Playhead | undefined): void {
    const frame = playhead?.tape.at(playhead.time)?.from;
    this.#root.hidden = !frame;
    if (!playhead || !frame) return;
    const rounds = playhead.tape.setup.scene.rules.rounds ?? 1;
    setText(this.#clock, minutes(Math.ceil(frame.clock - 1e-3)));
    setText(this.#round, `Round ${frame.round}${rounds > 1 ? ` of ${rounds}` : ""}`);
    const recent = playhead.tape.recent(playhead.time, CAPTION_SECONDS);
    const hits = recent.filter((event) => event.kind === "hit");
    const outs = playhead.tape.outs(playhead.time);
    for (const team of this.#teams) team.draw(frame.scores);
    this.#corners.forEach((corner, seat) => {
      const hit = hits.findLast(({ by }) => by === seat);
      corner.root.classList.toggle("mine", seat === this.mine);
      corner.draw(frame.scores[seat] ?? 0, frame.health[seat] ?? 1, hit, outs.has(seat));
    });
  }
}
