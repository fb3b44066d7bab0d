/** The strategies that this browser has tuned, which the server forgets when their bouts end. */

import { fromBase64, toBase64 } from "../base64.ts";
import type { Saved } from "./protocol.ts";
import { read, TUNED, write } from "./tokens.ts";

/** The oldest are forgotten past this many characters, so that tokens and keys still fit. */
const MOST_CHARACTERS = 3e6;

/** `files` are in base64. */
type Tuned = Omit<Saved, "files"> & { bout: string; seat: number; files: [string, string][] };

export function keepTuned(bout: string, seat: number, { name, text, files }: Saved): void {
  const packed = Object.entries(files).map(([file, bytes]) => [file, toBase64(bytes)]);
  const others = all().filter((one) => one.bout !== bout || one.seat !== seat);
  const kept = [...others, { bout, seat, name, text, files: packed }];
  while (kept.length > 1 && JSON.stringify(kept).length > MOST_CHARACTERS) kept.shift();
  write(TUNED, JSON.stringify(kept));
}

/** By seat. */
export function tunedIn(bout: string | undefined): Map<number, Saved> {
  const own = all().filter((one) => one.bout === bout);
  return new Map(own.map(({ seat, name, text, files }) => {
    const unpacked = files.map(([file, base64]) => [file, fromBase64(base64)]);
    return [seat, { name, text, files: Object.fromEntries(unpacked) }];
  }));
}

function all(): Tuned[] {
  return JSON.parse(read(TUNED) ?? "[]");
}
