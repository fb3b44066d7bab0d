import type { BoutBuffer } from "../bout/buffer.ts";
import type { Plan } from "../bout/inspector_notes.ts";
import type { Playhead } from "../bout/playhead.ts";
import { button, element, inColour, refill, setText } from "../overlay/dom.ts";
import type { Seat } from "../server/seat.ts";
import { BlendTree } from "./blend.ts";
import { Choice } from "./choice.ts";
import { LatestHit } from "./latest_hit.ts";
import { Objective } from "./objective.ts";

/** Seconds for which an order is taken to explain the move that it names. */
const ORDER_SECONDS = 1;

/** The panel that answers "why did it do that?" for one seat, at the playhead's instant. */
export class Inspector {
  /** The seat that is shown, while the panel is open. */
  shown?: number;
  /** Called while the panel has no notes to show. */
  onNoNotes?: () => void;
  /** The seats, besides its own, whose strategies this page can save. */
  savable = new Set<number>();
  #root = element("inspector");
  #opener = element("why");
  #tabs = element("tabs");
  #hit = new LatestHit();
  #choice = new Choice();
  #objective = new Objective();
  #tree = new BlendTree();
  #likeliest = 0;

  constructor() {
    this.#opener.onclick = element("close-inspector").onclick = () => this.toggle();
  }

  /** The rank of the one rollout whose paths are wanted, if not all are. */
  get singledOut(): number | undefined {
    return this.#choice.singledOut;
  }

  toggle(): void {
    this.shown = this.shown === undefined ? this.#likeliest : undefined;
  }

  /** Returns the plan on show. `held` is this page's own seat, whose weights it may change. */
  draw(playhead: Playhead | undefined, held: Seat | undefined): Plan | undefined {
    const buffer = playhead?.buffer;
    // A page with no server behind it will never learn more than it holds.
    const possible = buffer !== undefined &&
      (buffer.bout !== "" || buffer.setup.inspect.length > 0);
    const shown = possible ? this.shown : undefined;
    this.#likeliest = playhead ? likeliest(playhead) : 0;
    this.#opener.hidden = !possible;
    element("why-key").hidden = !possible;
    this.#opener.ariaExpanded = String(shown !== undefined);
    this.#root.hidden = shown === undefined;
    if (!playhead || shown === undefined) return;

    const { notes } = playhead.buffer;
    const state = notes.stateAt(shown, playhead.time);
    const seat = held?.number === shown ? held : undefined;
    this.#drawTabs(playhead.buffer, shown);
    setText(element("privacy"), state ? "" : whyNoNotes(playhead.buffer, shown));
    element("agent-state").hidden = !state;
    element("save").hidden = !seat && !this.savable.has(shown);
    if (!state) return void this.onNoNotes?.();
    const editor = playhead.buffer.live ? seat : undefined;
    inColour(shown, this.#root).classList.toggle("editing", editor !== undefined);
    element("planning").hidden = element("objective").hidden = !state.plans;
    element("repertoire").hidden = state.moves.length < 2;
    element("layers").hidden = state.tree.size === 0;
    const orders = notes.commands(shown, playhead.time, ORDER_SECONDS);
    this.#hit.draw(playhead, shown);
    this.#choice.draw(state, orders, playhead.buffer.outs(playhead.time).has(shown));
    this.#objective.draw(state, editor);
    this.#tree.draw(state, editor);
    return state.plan;
  }

  #drawTabs({ names, lineup }: BoutBuffer, shown: number): void {
    const tab = (name: string, seat: number) => {
      const made = button(name, () => this.shown = seat);
      made.title = `${lineup.corner(seat)}: ${name}`;
      return inColour(seat, made);
    };
    refill(this.#tabs, [names, lineup.teams], () => names.map(tab));
    [...this.#tabs.children].forEach((tab, seat) => tab.ariaPressed = String(seat === shown));
  }
}

/** Whoever landed the latest hit on screen, if its notes are here or on their way. */
function likeliest({ buffer, time }: Playhead): number {
  const { inspect } = buffer.setup;
  const hit = buffer.captioned(time).findLast(({ by }) => !inspect.length || inspect.includes(by));
  return hit?.by ?? inspect[0] ?? 0;
}

function whyNoNotes(buffer: BoutBuffer, seat: number): string {
  if (buffer.setup.inspect.includes(seat)) return "There are no notes for this moment.";
  return buffer.setup.live
    ? "In a live bout, only the seat's holder sees a fighter's plans. A built-in fighter's open to " +
      "everyone when the bout ends: stay here, and scrub back to any moment."
    : "This fighter's plans are private to its owner.";
}
