/** The referee's counts over fallen fighters, from a bout's events. */

import { type BoutEvent, EPSILON } from "./records.ts";

export interface Count {
  seat: number;
  from: number;
  /** Infinite until its end has arrived. */
  to: number;
}

/** Nobody counts over a fighter who has left the platform. */
export function findCounts(events: BoutEvent[]): Count[] {
  const counts: Count[] = [];
  for (const event of events) {
    const { kind, time } = event;
    if (kind === "hit" || kind === "block" || kind === "foul") continue;
    for (const count of counts) {
      const ends = count.to === Infinity && (!("seat" in event) || event.seat === count.seat);
      if (ends) count.to = time;
    }
    if (event.kind === "fall" && !event.off) {
      counts.push({ seat: event.seat, from: time, to: Infinity });
    }
  }
  return counts;
}

export function isCounting({ from, to }: Count, time: number): boolean {
  return from <= time + EPSILON && time + EPSILON < to;
}

/** The number that the referee has reached: one a second, from 1 at the fall. */
export function numberAt({ from, to }: Count, time: number): number {
  return 1 + Math.floor(Math.max(0, Math.min(time + EPSILON, to - EPSILON) - from));
}
