import type { Playhead } from "../bout/playhead.ts";
import { TICK } from "../bout/records.ts";
import { isTyping } from "./dom.ts";

/** Jumping to a hit lands this many seconds before it, to show it being thrown. */
const WIND_UP = 0.5;
/** For this many seconds after a jump, the previous hit is the one before that of the jump. */
const AGAIN = 1.5;

const jumps = new WeakMap<Playhead, number>();

const ACTIONS: Record<string, (playhead: Playhead) => void> = {
  " ": (playhead) => playhead.toggle(),
  arrowleft: (playhead) => playhead.seek(playhead.time - 1),
  arrowright: (playhead) => playhead.seek(playhead.time + 1),
  arrowdown: (playhead) => playhead.shiftSpeed(-1),
  arrowup: (playhead) => playhead.shiftSpeed(1),
  ",": (playhead) => step(playhead, -1),
  ".": (playhead) => step(playhead, 1),
  p: (playhead) => skipToHit(playhead, -1),
  n: (playhead) => skipToHit(playhead, 1),
  home: (playhead) => playhead.seek(-Infinity),
  end: (playhead) => playhead.seek(Infinity),
  h: (playhead) => playhead.toggleHighlights(),
  l: (playhead) => playhead.follow(),
};

/** `others` holds the keys that do not move the playhead. In a seat, only they work. */
export function listenToKeys(
  current: () => Playhead | undefined,
  others: Record<string, () => void>,
): void {
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const playhead = current();
    const action = others[key] ?? (playhead?.seated ? undefined : ACTIONS[key]);
    if (!action || !playhead || event.defaultPrevented || isTyping(event)) return;
    const owner = key === " " ? "button" : key.length > 1 ? "#inspector input" : undefined;
    if (owner && event.target instanceof Element && event.target.matches(owner)) return;
    action(playhead);
    event.preventDefault();
  });
}

function step(playhead: Playhead, poses: number): void {
  playhead.stopAt((Math.round(playhead.time / TICK) + poses) * TICK);
}

function skipToHit(playhead: Playhead, direction: 1 | -1): void {
  const { buffer, time } = playhead;
  const cues = buffer.hits.map((hit) => Math.max(buffer.start, hit.time - WIND_UP));
  const last = jumps.get(playhead) ?? Infinity;
  const from = playhead.playing && last <= time && time < last + AGAIN ? last : time;
  const cue = direction > 0
    ? cues.find((at) => at > time)
    : cues.findLast((at) => at < from) ?? cues.find((at) => at < time);
  if (cue === undefined) return;
  jumps.set(playhead, cue);
  playhead.seek(cue);
}
