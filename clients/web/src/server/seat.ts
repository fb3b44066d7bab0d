import type { InspectorNotes } from "../bout/inspector_notes.ts";
import { TICK } from "../bout/records.ts";
import { showError } from "../overlay/toast.ts";
import { isRefusal } from "./connection.ts";
import type { Observation, Saved, Seated } from "./protocol.ts";
import type { Session } from "./session.ts";
import { keepTuned } from "./tuned.ts";

const KEEPING_MS = 500;

let seatings = 0;

/** A seat that this page holds, and the orders that it can give. */
export class Seat {
  /** Differs each time that a seat is taken. */
  readonly id = ++seatings;
  readonly number: number;
  readonly moves: Seated["moves"];
  /** Called with the fighter's move after each tick. */
  onMove?: (move: string) => void;
  /** Edits made here. The notes show them only later, and never while the bout is paused. */
  #weights = new Map<string, number>();
  #goals = new Map<string, number>();
  #bout: string;
  #keeping = false;
  #unkept = false;
  #lockstep: boolean;
  #tickDue = 0;

  constructor(
    private session: Session,
    seated: Seated,
    private notes: () => InspectorNotes | undefined,
  ) {
    [this.number, this.moves] = [seated.seat, seated.moves];
    this.#bout = seated.bout;
    this.#lockstep = seated.mode === "lockstep";
  }

  /** A lockstep bout waits for this page, which holds it to the pace of the wall clock. */
  observe({ tick, move }: Observation): void {
    this.onMove?.(move);
    if (!this.#lockstep) return;
    const now = performance.now();
    this.#tickDue = Math.max(now, this.#tickDue + 1000 * TICK);
    setTimeout(() => this.session.ask("ready", { tick }).catch(() => {}), this.#tickDue - now);
  }

  request(move: string): void {
    this.session.ask("request", { moves: [move] }).catch(mention);
  }

  steer(forward: number, left: number, seconds: number): void {
    this.session.ask("steer", { forward, left, seconds }).catch(mention);
  }

  weigh(term: string, weight: number): void {
    this.#edit(
      this.#weights,
      term,
      weight,
      this.session.ask("weigh", { weights: { [term]: weight } }),
    );
  }

  fade(node: string, weight: number): void {
    this.#edit(this.#goals, node, weight, this.session.ask("fade", { node, weight }));
  }

  /** An objective term's weight now, wherever the playhead is. */
  weight(term: string): number | undefined {
    const noted = this.notes()?.stateAt(this.number, Infinity)?.weights.get(term);
    return this.#weights.get(term) ?? noted;
  }

  /** The weight that a blend node fades to, whenever its controller has something to do. */
  goal(node: string): number | undefined {
    const notes = this.notes();
    const faded = notes?.latestFade(this.number, node);
    const written = notes?.stateAt(this.number, Infinity)?.tree.get(node)?.weight;
    return this.#goals.get(node) ?? faded ?? written;
  }

  /** The strategy, with every edit. */
  save(): Promise<Saved> {
    return this.session.ask("save", {});
  }

  /** An edit shows at once, and is taken back if the server refuses it. */
  #edit(edits: Map<string, number>, name: string, value: number, reply: Promise<unknown>): void {
    const before = edits.get(name);
    edits.set(name, value);
    reply.then(() => this.#keep(), (error) => {
      if (before === undefined) edits.delete(name);
      else edits.set(name, before);
      showError(error);
    });
  }

  /** Have the browser keep the edited strategy. One copy is fetched at a time, with a rest after. */
  async #keep(): Promise<void> {
    this.#unkept = true;
    if (this.#keeping) return;
    for (this.#keeping = true; this.#unkept;) {
      this.#unkept = false;
      await this.save().then((saved) => keepTuned(this.#bout, this.number, saved), console.warn);
      await new Promise((done) => setTimeout(done, KEEPING_MS));
    }
    this.#keeping = false;
  }
}

/** The page already says so when the server is away or the bout is over. */
function mention(error: unknown): void {
  if (!isRefusal(error, "lost", "wrong_state")) showError(error);
}
