/** The messages that the page sends and reads, as `docs/protocol.md` describes them. */

import type { BoutEvent, Command, Note, Pose, Setup } from "../bout/records.ts";

export const VERSION = 1;

export interface Access {
  role: "viewer" | "player" | "operator";
  player: string | null;
  read_only: boolean;
}

export interface Offer {
  name: string;
  description: string;
  /** The planning cap that it needs, if the default one is too low. */
  steps_per_second?: number;
}

export type Rules = { [name: string]: string | number | boolean | Rules };

export interface Hello {
  type: "hello";
  version: number;
  access: Access;
  featured: boolean;
  strategies: Offer[];
  demanding: Offer[];
  rules: Rules;
  rule_notes: Record<string, string>;
  arenas: string[];
  limits: { bout_seconds: number; upload_bytes: number; seats: number; planning_steps: number };
}

const OVER = ["finished", "stopped", "failed"] as const;
type State =
  | "waiting"
  | "queued"
  | "starting"
  | "compiling"
  | "running"
  | "paused"
  | typeof OVER[number];

export interface Listing {
  bout: string;
  seats: {
    strategy: string;
    remote: boolean;
    player: string | null;
    taken: boolean;
    team: number;
  }[];
  arena: string;
  seconds: number;
  played: number | null;
  created: number;
  owner: string | null;
  /** Whether it is the recording that a demo shows while its live bout compiles. */
  recorded: boolean;
  state: State;
  verdict: { winner: number | null; reason: string; scores: number[] } | null;
  reason: string | null;
}

export interface Upload {
  name: string;
  text?: string;
  /** Without `text`, the strategy itself is here under `name`, as the bytes of its file. */
  files: Record<string, Uint8Array>;
}

export type Saved = Upload & { text: string };

export interface Seated {
  bout: string;
  seat: number;
  mode: "realtime" | "lockstep";
  moves: { name: string; striker: string | null }[];
}

export type Ended = { type: "ended"; state: State; reason: string | null };
export type Observation = { type: "observation"; tick: number; move: string };

/** A message about the bout that is being watched. */
export type Streamed =
  & { bout: string }
  & (
    | Setup & { type: "setup" }
    | Seated & { type: "seated" }
    | { type: "poses"; poses: Pose[] }
    | { type: "events"; events: BoutEvent[] }
    | { type: "notes"; notes: Note[] }
    | { type: "commands"; commands: Command[] }
    | { type: "unseated" }
    | Observation
    | Ended
  );

export type Message = Hello | { type: "bouts"; bouts: Listing[] } | Streamed;

type Nothing = Record<never, never>;

/** Each request's fields, and its reply's. */
export interface Requests {
  login: [{ token: string }, { access: Access }];
  list: [{ before?: string; count: number }, { replays: Listing[]; more: boolean }];
  create: [
    {
      seats: { strategy: string | Upload; remote: boolean; name?: string }[];
      rules: Rules;
      wait?: number;
      seconds: number;
      seed?: number;
    },
    { bout: string; tokens: (string | null)[] },
  ];
  pause: [{ bout: string }, Nothing];
  resume: [{ bout: string }, Nothing];
  step: [{ bout: string }, Nothing];
  stop: [{ bout: string }, Nothing];
  watch: [{ bout: string; history: boolean; tokens: string[] }, Nothing];
  leave: [Nothing, Nothing];
  sit: [{ bout: string; seat: number; token?: string; history: boolean }, Seated];
  ready: [{ tick: number }, Nothing];
  save: [Nothing, Saved];
  request: [{ moves: string[] }, Nothing];
  steer: [{ forward: number; left: number; seconds: number }, Nothing];
  fade: [{ node: string; weight: number }, Nothing];
  weigh: [{ weights: Record<string, number> }, Nothing];
}

export function isLive({ state }: Listing): boolean {
  return !OVER.some((over) => over === state);
}

/** Whether it has a worker and a picture. */
export function isOn({ state }: Listing): boolean {
  return state === "running" || state === "paused";
}
