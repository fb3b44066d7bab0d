import type { Playhead } from "../playhead.ts";
import type { Hit } from "../records.ts";
import { element, inColour, make, setText } from "./dom.ts";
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

  draw(score: number, health: number, hit: Hit | undefined): void {
    setText(this.#score, score.toFixed(1));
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

  seat(names: string[]): void {
    this.#corners = names.map((name, seat) => new Corner(seat, name));
    ["left-corners", "right-corners"].forEach((id, side) => {
      const corners = this.#corners.filter((_, seat) => seat % 2 === side);
      element(id).replaceChildren(...corners.map((corner) => corner.root));
    });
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
    this.#corners.forEach((corner, seat) => {
      const hit = hits.findLast(({ by }) => by === seat);
      corner.root.classList.toggle("mine", seat === this.mine);
      corner.draw(frame.scores[seat] ?? 0, frame.health[seat] ?? 1, hit);
    });
  }
}
