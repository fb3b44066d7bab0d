import type { Playhead } from "../playhead.ts";

const POSE_SECONDS = 0.02;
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
  l: (playhead) => playhead.follow(),
};

export function listenToKeys(current: () => Playhead | undefined, resumeCamera: () => void): void {
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const owner = key === " " ? "form, button" : "form";
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof Element && event.target.closest(owner)) return;
    const [action, playhead] = [ACTIONS[key], current()];
    if (key === "c") resumeCamera();
    else if (action && playhead) action(playhead);
    else return;
    event.preventDefault();
  });
}

function step(playhead: Playhead, poses: number): void {
  playhead.playing = false;
  playhead.seek((Math.round(playhead.time / POSE_SECONDS) + poses) * POSE_SECONDS);
}

function skipToHit(playhead: Playhead, direction: 1 | -1): void {
  const { tape, time } = playhead;
  const hits = tape.events.filter((event) => event.kind === "hit");
  const cues = hits.map((hit) => Math.max(tape.start, hit.time - WIND_UP));
  const cue = direction > 0 ? cues.find((at) => at > time) : cues.findLast((at) => at < time);
  if (cue !== undefined) playhead.seek(cue);
}
