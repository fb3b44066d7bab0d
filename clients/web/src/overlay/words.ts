/** How the broadcast says things. */

import type { BoutBuffer } from "../bout/buffer.ts";
import { type Count, numberAt } from "../bout/counts.ts";
import type { Blow } from "../bout/records.ts";

/** As in "left hook"; or "left hand", if no move is known to have thrown it. */
export function punch(blow: Blow, { notes }: BoutBuffer): string {
  return spaced(notes.thrower(blow) ?? blow.with);
}

/** As in "up at 4", for a count that has been beaten. */
export function upAt(count: Count | undefined): string {
  return count ? `up at ${numberAt(count, count.to)}` : "up";
}

/** How a bout was decided, as in "on points". */
export function manner(reason: string): string {
  return reason === "points" ? "on points" : `by ${spaced(reason)}`;
}

/** As in +0.25 and −1.10. */
export function signed(value: number): string {
  const size = Math.abs(value).toFixed(2);
  return `${size === "0.00" ? "" : value < 0 ? "−" : "+"}${size}`;
}

/** The decimals that it takes to tell different scores apart, of seats and of `teams`. */
export function scoreDigits(scores: number[], teams: number[][]): number {
  const totals = teams.map((seats) => seats.reduce((sum, seat) => sum + (scores[seat] ?? 0), 0));
  const kinds = (values: number[], digits: number) =>
    new Set(values.map((value) => Number(value.toFixed(digits)))).size;
  return [scores, totals].some((values) => kinds(values, 1) < kinds(values, 2)) ? 2 : 1;
}

export function spaced(name: string): string {
  return name.replaceAll("_", " ");
}

/** As in 1:05, or 1:05.2 with one decimal. */
export function minutes(seconds: number, decimals = 0): string {
  const rounded = Number(Math.max(0, seconds).toFixed(decimals));
  const rest = rounded % 60;
  return `${Math.floor(rounded / 60)}:${rest < 10 ? "0" : ""}${rest.toFixed(decimals)}`;
}
