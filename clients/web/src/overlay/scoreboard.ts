import type { BoutBuffer } from "../bout/buffer.ts";
import type { Playhead } from "../bout/playhead.ts";
import type { Hit } from "../bout/records.ts";
import { element, inColour, inTeamColour, make, setText } from "./dom.ts";
import { minutes, scoreDigits, spaced } from "./words.ts";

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

  draw(score: string, health: number, hit: Hit | undefined, out: boolean): void {
    this.root.classList.toggle("out", out);
    setText(this.#score, score);
    this.#health.style.setProperty("--health", Math.max(0, health).toFixed(3));
    this.#health.ariaValueNow = (100 * health).toFixed(0);
    if (hit === this.#hit) return;
    this.#hit = hit;
    this.#caption.replaceChildren(...(hit ? caption(hit) : []));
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
  /** Each team's seats, by the element that shows the sum of their scores. */
  #totals = new Map<HTMLElement, number[]>();

  seat(buffer: BoutBuffer | undefined): void {
    this.#corners = buffer?.names.map((name, seat) => new Corner(seat, name)) ?? [];
    this.#totals.clear();
    ["left-corners", "right-corners"].forEach((id, side) => {
      const teams = buffer?.lineup.columns[side]?.map((seats) => this.#plates(seats, buffer));
      element(id).replaceChildren(...teams ?? []);
    });
  }

  #plates(seats: number[], buffer: BoutBuffer): HTMLElement {
    const plates = make("div", "side", ...seats.map((seat) => this.#corners[seat]!.root));
    if (seats.length > 1) {
      const total = make("div", "total");
      const plate = make("div", "team", make("bdi", "", buffer.lineup.side(seats[0]!)), total);
      plates.prepend(inTeamColour(buffer.lineup.team(seats[0]!), plate));
      this.#totals.set(total, seats);
    }
    return plates;
  }

  draw(playhead: Playhead | undefined): void {
    const frame = playhead?.buffer.at(playhead.time)?.from;
    this.#root.hidden = !frame;
    if (!playhead || !frame) return;
    const rounds = playhead.buffer.setup.scene.rules.rounds ?? 1;
    setText(this.#clock, minutes(Math.ceil(frame.clock - 1e-3)));
    setText(this.#round, `Round ${frame.round}${rounds > 1 ? ` of ${rounds}` : ""}`);
    const hits = playhead.buffer.captioned(playhead.time);
    const digits = playhead.atEnd ? scoreDigits(frame.scores, playhead.buffer.lineup.teams) : 1;
    const points = (seats: number[]) =>
      seats.reduce((sum, seat) => sum + (frame.scores[seat] ?? 0), 0).toFixed(digits);
    const outs = playhead.buffer.outs(playhead.time);
    for (const [total, seats] of this.#totals) setText(total, points(seats));
    this.#corners.forEach((corner, seat) => {
      const hit = hits.findLast(({ by }) => by === seat);
      corner.root.classList.toggle("mine", seat === this.mine);
      corner.draw(points([seat]), frame.health[seat] ?? 1, hit, outs.has(seat));
    });
  }
}
