/** What the timeline marks, and what each mark is called. */

import type { BoutBuffer } from "../bout/buffer.ts";
import type { Count } from "../bout/counts.ts";
import { type BoutEvent, force } from "../bout/records.ts";
import { inColour, make } from "./dom.ts";
import { manner, punch, spaced, upAt } from "./words.ts";

export interface Mark {
  time: number;
  seat: number;
  /** Asked for when it is shown, since notes arrive after events. */
  label: () => string;
  element: HTMLElement;
}

export function markOf(event: BoutEvent, buffer: BoutBuffer): Mark[] {
  const { time, kind } = event;
  const mark = (seat: number, label: () => string, element = make("i", `marker ${kind}`)) => {
    element.style.setProperty("--time", String(time));
    return [{ time, seat, label, element: inColour(seat, element) }];
  };
  switch (event.kind) {
    case "hit": {
      const bar = make("i", "marker hit");
      // The right-hand corners' hits hang from the line, and the others' stand on it.
      bar.classList.toggle("below", buffer.lineup.columns[1].flat().includes(event.by));
      bar.style.setProperty("--force", String(force(event)));
      const effect = `${spaced(event.part)} · +${event.points.toFixed(1)}`;
      return mark(event.by, () => `${punch(event, buffer)} · ${effect}`, bar);
    }
    case "fall": {
      const what = event.off ? "off the platform" : event.by === null ? "slips" : "knocked down";
      return mark(event.seat, () => what);
    }
    case "rise":
      return mark(event.seat, () => upAt(buffer.latestCount(event.seat, time)));
    case "out":
      return mark(event.seat, () => `out ${manner(event.reason)}`);
    default:
      return [];
  }
}

/** The stretch of the line for which a fighter was down. */
export function countSpan({ seat, from, to }: Count, end: number): HTMLElement {
  const span = inColour(seat, make("i", "down"));
  span.style.setProperty("--time", String(from));
  span.style.setProperty("--seconds", String(Math.min(to, end) - from));
  return span;
}
