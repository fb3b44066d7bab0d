/** Each agent's state at any instant, from the notes that `docs/formats.md` lists. */

import { type Blow, type Command, indexAt, type Note, type Vector } from "./records.ts";

/** Seconds after which a plan says nothing of the present, as while the referee counts. */
const PLAN_SECONDS = 0.4;
/** The most entries that are read of any list or map in a note. */
const MOST_ENTRIES = 256;

/** A move needs this many seconds to land a blow, and began at most the longest before. */
const SHORTEST_FLIGHT = 0.08;
const LONGEST_FLIGHT = 0.8;
/** Seconds by which a blow may follow the end of its move. */
const LONGEST_LAG = 0.25;

/** What is behind a blow. */
export interface Cause {
  move?: string;
  /** Of the plan that chose the move, or else of the move's start. */
  time: number;
  planned: boolean;
}

export interface Rollout {
  /** The move that it makes for, or none to carry on. */
  goal?: string;
  total: number;
  paths: Map<string, Vector[]>;
}

export interface Plan {
  time: number;
  modes: Map<string, string>;
  terms: Map<string, number>;
  chosen: Rollout;
  rejected: Rollout[];
}

export interface BlendNode {
  input?: string;
  branch?: string;
  controller?: string;
  weight: number;
  joints: Map<string, number>;
}

export interface AgentState {
  time: number;
  move?: string;
  moves: string[];
  /** By move, of those that strike. */
  strikers: Map<string, string>;
  weights: Map<string, number>;
  tree: Map<string, BlendNode>;
  blend: Map<string, number>;
  /** Whether the strategy has a planner at all. */
  plans: boolean;
  plan?: Plan;
}

const BLANK: AgentState = {
  time: 0,
  moves: [],
  strikers: new Map(),
  weights: new Map(),
  tree: new Map(),
  blend: new Map(),
  plans: true,
};

export class InspectorNotes {
  #states: AgentState[][] = [];
  #commands: Command[][] = [];
  #fades = new Map<string, number | undefined>();

  addNotes(notes: Note[]): void {
    for (const note of notes) {
      const states = this.#states[note.seat] ??= [];
      states.push(applyNote(states.at(-1) ?? BLANK, note));
    }
  }

  addCommands(commands: Command[]): void {
    for (const command of commands) {
      (this.#commands[command.seat] ??= []).push(command);
      const [node, weight] = command.arguments;
      if (command.order === "fade") this.#fades.set(`${command.seat}/${node}`, number(weight));
    }
  }

  latestFade(seat: number, node: string): number | undefined {
    return this.#fades.get(`${seat}/${node}`);
  }

  stateAt(seat: number, time: number): AgentState | undefined {
    const states = this.#states[seat] ?? [];
    const state = states[indexAt(states, time)];
    const stale = state?.plan && time - state.plan.time > PLAN_SECONDS;
    return stale ? { ...state, plan: undefined } : state;
  }

  /** The move that threw a blow. A server leaves a user's own moves to be found in the notes. */
  thrower({ by, time, with: limb, move }: Blow): string | undefined {
    const states = this.#states[by] ?? [];
    const [first, last] = [LONGEST_LAG, SHORTEST_FLIGHT].map((ago) => indexAt(states, time - ago));
    const recent = states.slice(Math.max(0, first!), last! + 1);
    return move ?? recent.findLast((state) => state.strikers.get(state.move!) === limb)?.move;
  }

  /** A blow that no move threw is put down to the one that was on as it flew. */
  cause(blow: Blow): Cause {
    const { by, time } = blow;
    const states = this.#states[by] ?? [];
    const oldest = Math.max(0, indexAt(states, time - LONGEST_FLIGHT));
    const move = this.thrower(blow) ?? states[indexAt(states, time - SHORTEST_FLIGHT)]?.move;
    const recent = states.slice(oldest, indexAt(states, time) + 1);
    let first = recent.findLastIndex((state) => state.move === move);
    while (first > 0 && recent[first - 1]!.move === move) first--;
    const began = Math.max(recent[first]?.time ?? time, time - LONGEST_FLIGHT);
    const plans = states.slice(
      indexAt(states, began - PLAN_SECONDS) + 1,
      indexAt(states, began) + 1,
    )
      .map(({ plan }) => plan);
    const chosen = plans.findLast((plan) => plan && plan.chosen.goal === move);
    return { move, time: chosen?.time ?? began, planned: chosen !== undefined };
  }

  /** The orders of the `seconds` up to `time`, oldest first. */
  commands(seat: number, time: number, seconds: number): Command[] {
    const commands = this.#commands[seat] ?? [];
    return commands.slice(indexAt(commands, time - seconds) + 1, indexAt(commands, time) + 1);
  }
}

/** A value holds until a later note gives it. */
function applyNote(before: AgentState, { time, notes }: Note): AgentState {
  const state = { ...before, time, move: text(notes.move) ?? before.move };
  if (notes.blend) state.blend = mapOf(notes.blend, number);
  if (notes.moves) state.moves = [...mapOf(notes.moves, text).values()];
  if (notes.strikers) state.strikers = mapOf(notes.strikers, text);
  if (notes.strategy) {
    const strategy = table(notes.strategy);
    state.weights = mapOf(strategy.weights, number);
    state.tree = mapOf(strategy.blend, blendNode);
    state.plans = table(strategy.planner).rollouts_per_second !== 0;
  }
  if (notes.terms) {
    state.plan = {
      time,
      modes: mapOf(notes.modes, text),
      terms: mapOf(notes.terms, number),
      chosen: rollout(notes),
      rejected: [...mapOf(notes.rejected, rollout).values()],
    };
  }
  return state;
}

function blendNode(value: unknown): BlendNode {
  const { input, branch, controller, weight, joints } = table(value);
  return {
    input: text(input),
    branch: text(branch),
    controller: text(controller),
    weight: number(weight) ?? 1,
    joints: mapOf(joints, number),
  };
}

function rollout(value: unknown): Rollout {
  const { goal, total, paths } = table(value);
  return { goal: text(goal), total: number(total) ?? 0, paths: mapOf(paths, path) };
}

function path(bytes: unknown): Vector[] | undefined {
  if (!(bytes instanceof Uint8Array) || bytes.length < 12) return undefined;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const metres = (index: number) => view.getInt16(2 * index, true) / 1000;
  const length = Math.min(Math.floor(bytes.length / 6), MOST_ENTRIES);
  return Array.from(
    { length },
    (_, at) => [metres(3 * at), metres(3 * at + 1), metres(3 * at + 2)],
  );
}

function table(value: unknown): Record<string, unknown> {
  const plain = typeof value === "object" && value !== null && !ArrayBuffer.isView(value);
  return plain ? value as Record<string, unknown> : {};
}

/** The entries of a map or list that `read` can make something of. */
function mapOf<T>(value: unknown, read: (entry: unknown) => T | undefined): Map<string, T> {
  const map = new Map<string, T>();
  for (const [name, entry] of Object.entries(table(value)).slice(0, MOST_ENTRIES)) {
    const made = read(entry);
    if (made !== undefined) map.set(name, made);
  }
  return map;
}

function text(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

function number(value: unknown): number | undefined {
  return typeof value === "number" && Number.isFinite(value) ? value : undefined;
}
