import type { Playhead } from "../bout/playhead.ts";
import { TICK } from "../bout/records.ts";
import { isTyping } from "./dom.ts";

/** Jumping to a hit lands this many seconds before it, to show it being thrown. */
const WIND_UP = 0.5;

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

/** `others` holds the keys that do something other than move the playhead. */
export function listenToKeys(
  current: () => Playhead | undefined,
  others: Record<string, () => void>,
): void {
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const [action, playhead] = [ACTIONS[key] ?? others[key], current()];
    if (!action || !playhead || event.defaultPrevented || isTyping(event)) return;
    const owner = key === " " ? "button" : key.length > 1 ? "#inspector input" : undefined;
    if (owner && event.target instanceof Element && event.target.matches(owner)) return;
    action(playhead);
    event.preventDefault();
  });
}

function step(playhead: Playhead, poses: number): void {
  playhead.playing = false;
  playhead.seek((Math.round(playhead.time / TICK) + poses) * TICK);
}

function skipToHit(playhead: Playhead, direction: 1 | -1): void {
  const { buffer, time } = playhead;
  const hits = buffer.events.filter((event) => event.kind === "hit");
  const cues = hits.map((hit) => Math.max(buffer.start, hit.time - WIND_UP));
  const cue = direction > 0 ? cues.find((at) => at > time) : cues.findLast((at) => at < time);
  if (cue !== undefined) playhead.seek(cue);
}
