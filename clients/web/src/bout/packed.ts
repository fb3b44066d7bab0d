/** The replay inside a page, which `leitai/webpage.py` packs in the same way. */

import { decode, encode } from "@msgpack/msgpack";
import { fromBase64, toBase64 } from "../base64.ts";
import { BoutBuffer } from "./buffer.ts";
import type { BoutEvent, Command, Link, Note, Scene } from "./records.ts";

const PACKING = 2;
const STEPS_PER_UNIT = 2000;

interface Packed {
  packing: number;
  scene: Scene;
  stage: Link[];
  events: BoutEvent[];
  boards: [round: number, scores: number[], health: number[], stamina?: number[]][];
  steps_per_unit: number;
  /** Second differences of the time, the clock and each number of `qpos`. */
  motion: number[][];
  notes: Note[];
  commands: Command[];
  /** Why the bout has no verdict, if whoever packed it knew. */
  stoppage?: string;
}

export async function unpack(base64: string): Promise<BoutBuffer> {
  const stream = new Blob([fromBase64(base64)]).stream().pipeThrough(
    new DecompressionStream("deflate"),
  );
  const packed = decode(await new Response(stream).arrayBuffer()) as Packed;
  if (packed.packing !== PACKING) {
    throw new Error("The page and its script come from different versions of Leitai.");
  }
  const inspect = [...new Set(packed.notes.map((note) => note.seat))];
  const buffer = new BoutBuffer({ scene: packed.scene, stage: packed.stage, live: false, inspect });
  const tracks = packed.motion.map((track) => accumulate(accumulate(track)));
  buffer.complete = true;
  buffer.notes.addNotes(packed.notes);
  buffer.notes.addCommands(packed.commands);
  buffer.events.push(...packed.events);
  if (!packed.events.some(({ kind }) => kind === "verdict")) {
    buffer.stoppage = packed.stoppage || "it was cut short";
  }
  buffer.addPoses(packed.boards.map(([round, scores, health, stamina = []], index) => {
    const row = tracks.map((track) => track[index]! / packed.steps_per_unit);
    const [time = 0, clock = 0] = row;
    const qpos = new Uint8Array(Float32Array.from(row.slice(2)).buffer);
    return { time, clock, round, scores, health, stamina, qpos };
  }));
  return buffer;
}

/** Only what a spectator saw, without anyone's plans. */
export async function pack(buffer: BoutBuffer): Promise<string> {
  const { setup, events, frames, complete, stoppage } = buffer;
  const { scene, stage } = setup;
  const rows = frames.map(({ time, clock, qpos }) => [time, clock, ...qpos]);
  const track = (index: number) => rows.map((row) => Math.round(row[index]! * STEPS_PER_UNIT) || 0);
  const seats = scene.seats.map(({ strategy, strikers, chest, team, colour }) => {
    return { strategy, strikers, chest, team, colour };
  });
  const packed: Packed = {
    packing: PACKING,
    scene: { seats, rules: scene.rules },
    stage,
    events,
    boards: frames.map(({ round, scores, health, stamina }) => [round, scores, health, stamina]),
    steps_per_unit: STEPS_PER_UNIT,
    motion: (rows[0] ?? []).map((_, index) => differ(differ(track(index)))),
    notes: [],
    commands: [],
    stoppage: complete ? stoppage : "this copy was saved before the bout ended",
  };
  const plain = new Blob([encode(packed).slice()]).stream();
  const zipped = await new Response(plain.pipeThrough(new CompressionStream("deflate")))
    .arrayBuffer();
  return toBase64(new Uint8Array(zipped));
}

function differ(values: number[]): number[] {
  return values.map((value, index) => value - (values[index - 1] ?? 0));
}

function accumulate(values: number[]): number[] {
  let sum = 0;
  return values.map((value) => sum += value);
}
