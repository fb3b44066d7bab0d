/** The server's messages, as `docs/protocol.md` describes them. */

export const VERSION = 1;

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
  kind: "sphere" | "capsule" | "ellipsoid" | "cylinder" | "box";
  size: Vector;
  pos: Vector;
  quat: Quat;
  rgba: [number, number, number, number];
  material: string;
}

export interface Link {
  name: string;
  parent: number;
  pos: Vector;
  quat: Quat;
  joints: Joint[];
  shapes: Shape[];
}

export interface Scene {
  seats: { strategy: string; strikers: string[] }[];
  rules: { rounds?: number; round_seconds?: number };
}

export interface Pose {
  time: number;
  qpos: Uint8Array;
  round: number;
  clock: number;
  scores: number[];
  health: number[];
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
}

export type Hit = Blow & { kind: "hit"; points: number };
export type Verdict = { kind: "verdict"; time: number; winner: number | null; reason: string };
export type BoutEvent =
  | Hit
  | Blow & { kind: "block" }
  | { kind: "fall"; time: number; seat: number; by: number | null }
  | { kind: "foul"; time: number; seat: number; offence: string }
  | { kind: "restart"; time: number; cause: "round" | "fall" | "break"; round: number }
  | Verdict;

export interface Listing {
  bout: string;
  seats: string[];
  state: "starting" | "compiling" | "running" | "finished" | "failed" | "recorded";
  reason: string | null;
}

export interface Hello {
  type: "hello";
  version: number;
  strategies: { name: string; description: string }[];
  limits: { round_seconds: number };
}

export type Setup = { type: "setup"; bout: string; scene: Scene; stage: Link[] };
export type Message =
  | Hello
  | Setup
  | { type: "bouts"; bouts: Listing[] }
  | { type: "created"; bout: string }
  | { type: "poses"; bout: string; poses: Pose[] }
  | { type: "events"; bout: string; events: BoutEvent[] }
  | { type: "error"; code: string; message: string };

export interface Create {
  type: "create";
  seats: { strategy: string }[];
  seed: number | null;
  seconds: number;
}

export type Request = { type: "watch"; bout: string } | Create;

export function isLive({ state }: Listing): boolean {
  return state === "starting" || state === "compiling" || state === "running";
}

/** A blow's weight from 0 to 1, for whatever is drawn in proportion to it. */
export function force(blow: Blow): number {
  const heavyImpulse = 20;
  return Math.min(1, Math.sqrt(Math.max(0, blow.impulse) / heavyImpulse));
}
