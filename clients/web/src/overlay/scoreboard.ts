import type { BoutBuffer, Frame } from "../bout/buffer.ts";
import type { Playhead } from "../bout/playhead.ts";
import type { Hit } from "../bout/records.ts";
import { element, inColour, inTeamColour, make, refill, setText } from "./dom.ts";
import { minutes, punch, scoreDigits, spaced } from "./words.ts";

/** A named bar, from 0 to 1. With no value it is not shown. */
class Meter {
  readonly root: HTMLElement;

  constructor(name: string) {
    this.root = make("div", `meter ${name.toLowerCase()}`, make("i", ""), make("small", "", name));
    Object.assign(this.root, { role: "meter", ariaLabel: name });
  }

  draw(value: number | undefined): void {
    this.root.hidden = value === undefined;
    this.root.style.setProperty("--level", Math.max(0, value ?? 0).toFixed(3));
    this.root.ariaValueNow = (100 * (value ?? 0)).toFixed(0);
  }
}

/** One seat's name, score, health, stamina and latest hit. */
class Corner {
  readonly root: HTMLElement;
  #score = make("div", "score");
  #health = new Meter("Health");
  #stamina = new Meter("Stamina");
  #caption = make("bdi", "");

  constructor(private seat: number, name: string) {
    const plate = make("div", "name", make("bdi", "", name));
    const blow = make("div", "blow", this.#caption);
    const meters = make("div", "meters", this.#health.root, this.#stamina.root);
    this.root = inColour(seat, make("div", "corner", plate, this.#score, meters, blow));
  }

  draw(score: string, frame: Frame, hit: Hit | undefined, name: string): void {
    setText(this.#score, score);
    this.#health.draw(frame.health[this.seat]);
    this.#stamina.draw(frame.stamina[this.seat]);
    refill(this.#caption, [hit?.time, name], () => hit ? caption(hit, name) : []);
  }
}

function caption(hit: Hit, name: string): (Node | string)[] {
  return [
    make("b", "", `+${hit.points.toFixed(1)}`),
    ` ${name} · ${spaced(hit.part)}`,
    hit.flaw
      ? make("em", "", ` · ${spaced(hit.flaw)}`)
      : make("span", "", ` · ${hit.speed.toFixed(1)} m/s`),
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
      corner.root.classList.toggle("out", outs.has(seat));
      corner.draw(points([seat]), frame, hit, hit ? punch(hit, playhead.buffer) : "");
    });
  }
}
