import { keepsake } from "../keepsake.ts";
import type { Playhead } from "../playhead.ts";
import { address } from "../route.ts";
import { download, element } from "./dom.ts";
import { complain, copyLink } from "./toast.ts";

/** Passing a bout on, as a link or as a file. */
export class Sharing {
  #button = element("share");
  #playhead?: Playhead;

  constructor(private inspected: () => number | undefined) {
    // A page with no server is already a file.
    this.#button.onclick = () =>
      this.#playhead?.tape.bout ? element("sharing").showPopover() : this.#copyLink();
    element("copy-link").onclick = () => this.#copyLink();
    element("keep").onclick = () => this.#keep().catch(complain);
  }

  draw(playhead: Playhead | undefined): void {
    this.#playhead = playhead;
    this.#button.hidden = !playhead || playhead.tape.empty;
  }

  /** To what is on screen: the bout, its highlights, or this very moment if it is paused. */
  #copyLink(): void {
    if (!this.#playhead) return;
    const { tape, time, playing, reel } = this.#playhead;
    copyLink(address({
      bout: tape.bout || undefined,
      t: playing ? undefined : Number(time.toFixed(3)),
      play: playing && reel ? "highlights" : undefined,
      why: this.inspected(),
    }));
  }

  async #keep(): Promise<void> {
    const tape = this.#playhead?.tape;
    if (tape) download(`${tape.title}.html`, await keepsake(tape));
  }
}
