/** The records of a bout, as `docs/protocol.md` and `docs/formats.md` describe them. */

export type Vector = [x: number, y: number, z: number];
export type Quat = [w: number, x: number, y: number, z: number];

export interface Joint {
  kind: "free" | "ball" | "slide" | "hinge";
  address: number;
  anchor: Vector;
  axis: Vector;
  rest: number;
}

export interface Shape {
  name: string;
  kind: "sphere" | "capsule" | "ellipsoid" | "cylinder" | "box" | "mesh";
  size: Vector;
  pos: Vector;
  quat: Quat;
  rgba: [number, number, number, number];
  material: string;
  /** A mesh's, as little-endian 32-bit floats and indices. */
  points?: Uint8Array;
  triangles?: Uint8Array;
}

export interface Link {
  name: string;
  parent: number;
  pos: Vector;
  quat: Quat;
  joints: Joint[];
  shapes: Shape[];
}

export interface Entrant {
  strategy: string;
  strikers: string[];
  chest: string;
  team: number;
  /** Its kit's, as in "#cc1a1f". */
  colour: string;
}

export interface Scene {
  seats: Entrant[];
  rules: { rounds?: number; round_seconds?: number; falls?: { rise_seconds?: number } };
}

export interface Pose {
  time: number;
  qpos: Uint8Array;
  round: number;
  clock: number;
  scores: number[];
  health: number[];
  /** Empty in a replay from before there was any. */
  stamina: number[];
}

export interface Blow {
  time: number;
  by: number;
  on: number;
  with: string;
  part: string;
  speed: number;
  impulse: number;
  position: Vector;
  /** The move that threw it, if one did. */
  move: string | null;
}

export type Hit = Blow & {
  kind: "hit";
  points: number;
  /** The share of its impulse that counted, and what cost it most, if that was half or more. */
  clean: number;
  flaw: string | null;
};
export type Fall = { kind: "fall"; time: number; seat: number; by: number | null; off: boolean };
export type Out = { kind: "out"; time: number; seat: number; reason: string };
export type Verdict = { kind: "verdict"; time: number; winner: number | null; reason: string };
export type BoutEvent =
  | Hit
  | Blow & { kind: "block" }
  | Fall
  | { kind: "rise"; time: number; seat: number }
  | Out
  | { kind: "foul"; time: number; seat: number; offence: string }
  | { kind: "restart"; time: number; cause: "round" | "fall" | "break" | "out"; round: number }
  | Verdict;

/** One seat's inspector notes. A replay may hold anything in `notes`. */
export interface Note {
  time: number;
  seat: number;
  notes: Record<string, unknown>;
}

export interface Command {
  time: number;
  seat: number;
  order: string;
  arguments: unknown[];
}

/** What a bout's records begin with. */
export interface Setup {
  scene: Scene;
  stage: Link[];
  live: boolean;
  /** The seats whose notes and commands follow. */
  inspect: number[];
}

export const TICK = 0.02;
/** Seconds for which a hit's caption stays under the name of the fighter who landed it. */
export const CAPTION_SECONDS = 1.6;
export const EPSILON = 1e-6;

/** The index of the last record up to `time`, or -1. */
export function indexAt(records: { time: number }[], time: number): number {
  let [low, high] = [-1, records.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (records[middle]!.time <= time + EPSILON) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** A blow's weight from 0 to 1, for whatever is drawn in proportion to it. */
export function force(blow: Blow): number {
  const heavyImpulse = 20;
  return Math.min(1, Math.sqrt(Math.max(0, blow.impulse) / heavyImpulse));
}
