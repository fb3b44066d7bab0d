/** A bout's highlights: its knockdowns and best hits, in order, each slowed down as it lands. */

import type { BoutEvent, Hit } from "./records.ts";

const MOST_CLIPS = 5;
/** Seconds of the bout that a clip shows before its hit, and after the hit or the fall. */
const LEAD_IN = 0.7;
const FOLLOW_THROUGH = 0.55;
/** The speed at the instant of the hit, and the seconds either side over which it eases to 1. */
const SLOWEST = 0.15;
const EASING = 0.55;
/** A knockdown is put down to the latest hit of this many seconds before it. */
const LONGEST_FALL = 3;

export interface Clip {
  hit: Hit;
  from: number;
  to: number;
  knockdown: boolean;
}

export function pickHighlights(events: BoutEvent[]): Clip[] {
  const clips = events.filter((event) => event.kind === "hit").map((hit) => {
    return { hit, from: hit.time - LEAD_IN, to: hit.time + FOLLOW_THROUGH, knockdown: false };
  });
  for (const fall of events.flatMap(knockdown)) {
    const cause = clips.findLast(({ hit }) =>
      fall.caused(hit) && hit.time <= fall.time && hit.time > fall.time - LONGEST_FALL
    );
    if (cause) Object.assign(cause, { to: fall.time + FOLLOW_THROUGH, knockdown: true });
  }
  clips.sort((one, other) =>
    Number(other.knockdown) - Number(one.knockdown) || other.hit.points - one.hit.points
  );
  const chosen: Clip[] = [];
  for (const clip of clips) {
    const overlaps = chosen.some(({ from, to }) => clip.from < to && from < clip.to);
    if (!overlaps && chosen.length < MOST_CLIPS) chosen.push(clip);
  }
  return chosen.sort((one, other) => one.from - other.from);
}

/** A fall, or a knockout, which can come without one. */
function knockdown(event: BoutEvent): { time: number; caused: (hit: Hit) => boolean }[] {
  const { time } = event;
  if (event.kind === "fall") {
    return [{ time, caused: ({ by, on }) => by === event.by && on === event.seat }];
  }
  if (!("reason" in event) || event.reason !== "knockout") return [];
  if (event.kind === "out") return [{ time, caused: ({ on }) => on === event.seat }];
  return [{ time, caused: ({ by }) => by === event.winner }];
}

export function speedAt({ hit }: Clip, time: number): number {
  return SLOWEST + (1 - SLOWEST) * Math.min(1, ((time - hit.time) / EASING) ** 2);
}
