import type { BoutBuffer } from "../bout/buffer.ts";
import { numberAt } from "../bout/counts.ts";
import type { Playhead } from "../bout/playhead.ts";
import { type BoutEvent, force } from "../bout/records.ts";
import { element } from "../overlay/dom.ts";
import { Synthesiser, type Voice } from "./synthesiser.ts";

/** Seconds for which a sound is still worth playing. A live blow is judged after it lands. */
const LATEST = 0.25;
/** The delays of the last bell's strokes. */
const LAST_BELL = [0, 0.22, 0.44];

interface Cue {
  time: number;
  voice: Voice;
  force: number;
  delay?: number;
}

/** Plays what the playhead passes, once someone has asked for sound. Scrubbing is silent. */
export class Sound {
  #button = element("sound");
  #synthesiser?: Synthesiser;
  /** The cues of the last moments, which are not played again. */
  #passed = new Set<string>();

  constructor() {
    this.#button.onclick = () => this.toggle();
  }

  toggle(): void {
    this.#synthesiser?.context.close();
    this.#synthesiser = this.#synthesiser ? undefined : new Synthesiser();
    this.#button.ariaPressed = String(this.#synthesiser !== undefined);
  }

  draw(playhead: Playhead | undefined): void {
    this.#button.hidden = !playhead || playhead.buffer.empty;
    if (!playhead || this.#button.hidden) return this.#passed.clear();
    const { buffer, time, playing } = playhead;
    const cues = new Map(cuesUpTo(time, buffer).map((cue) => [JSON.stringify(cue), cue]));
    for (const [key, { voice, force, delay }] of cues) {
      if (playing && !this.#passed.has(key)) this.#synthesiser?.play(voice, force, delay);
    }
    this.#passed = new Set(cues.keys());
  }
}

function cuesUpTo(now: number, buffer: BoutBuffer): Cue[] {
  const knocks = buffer.countsAt(now).flatMap((count): Cue[] => {
    const seconds = numberAt(count, now) - 1;
    return seconds ? [{ time: count.from + seconds, voice: "count", force: 1 }] : [];
  });
  const firstBell: Cue[] = now > 0 ? [{ time: 0, voice: "bell", force: 1 }] : [];
  const cues = [...firstBell, ...knocks, ...buffer.recent(now, LATEST).flatMap(cuesOf)];
  return cues.filter(({ time }) => time > now - LATEST);
}

function cuesOf(event: BoutEvent): Cue[] {
  const { time } = event;
  switch (event.kind) {
    case "hit":
    case "block":
      return [{ time, voice: event.kind, force: force(event) }];
    case "fall":
      return [{ time, voice: "fall", force: 1 }];
    case "restart":
      return event.cause === "round" ? [{ time, voice: "bell", force: 1 }] : [];
    case "verdict":
      return LAST_BELL.map((delay) => ({ time, voice: "bell", force: 1, delay }));
    default:
      return [];
  }
}
