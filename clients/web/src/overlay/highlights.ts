import type { Playhead } from "../playhead.ts";
import { element, setText } from "./dom.ts";

/** The button that plays a finished bout's highlights, and counts them off. */
export class Highlights {
  /** Whether to start them once the whole bout has arrived. */
  awaited = false;
  #button = element("highlights");

  draw(playhead: Playhead | undefined): void {
    const { tape, reel } = playhead ?? {};
    this.#button.hidden = !tape?.complete || !tape.events.some((event) => event.kind === "hit");
    if (!playhead || this.#button.hidden) return;
    if (this.awaited && !reel) playhead.toggleReel();
    this.awaited = false;
    this.#button.onclick = () => playhead.toggleReel();
    this.#button.ariaPressed = String(reel !== undefined);
    this.#button.classList.toggle("primary", playhead.atEnd || reel !== undefined);
    setText(this.#button, reel ? `Highlight ${reel.index + 1}/${reel.clips.length}` : "Highlights");
  }
}
