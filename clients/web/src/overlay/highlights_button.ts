import type { Playhead } from "../bout/playhead.ts";
import { element, setText } from "./dom.ts";

/** The button that plays a finished bout's highlights, and counts them off. */
export class HighlightsButton {
  /** Whether to start them once the whole bout has arrived. */
  awaited = false;
  #button = element("highlights");

  draw(playhead: Playhead | undefined): void {
    const { buffer, highlights } = playhead ?? {};
    this.#button.hidden = !buffer?.complete || !buffer.events.some((event) => event.kind === "hit");
    if (!playhead || this.#button.hidden) return;
    if (this.awaited && !highlights) playhead.toggleHighlights();
    this.awaited = false;
    this.#button.onclick = () => playhead.toggleHighlights();
    this.#button.ariaPressed = String(highlights !== undefined);
    this.#button.classList.toggle("primary", playhead.atEnd || highlights !== undefined);
    setText(
      this.#button,
      highlights ? `Highlight ${highlights.index + 1}/${highlights.clips.length}` : "Highlights",
    );
  }
}
