import { exportHtml } from "../bout/html_export.ts";
import type { Playhead } from "../bout/playhead.ts";
import { address } from "../route.ts";
import { download, element } from "./dom.ts";
import { copyLink, showError } from "./toast.ts";

/** Passing a bout on, as a link or as a file. */
export class Sharing {
  #button = element("share");
  #playhead?: Playhead;

  constructor(private inspected: () => number | undefined) {
    // A page with no server is already a file.
    this.#button.onclick = () =>
      this.#playhead?.buffer.bout ? element("sharing").showPopover() : this.#copyLink();
    element("copy-link").onclick = () => this.#copyLink();
    element("keep").onclick = () => this.#keep().catch(showError);
  }

  draw(playhead: Playhead | undefined): void {
    this.#playhead = playhead;
    const reachable = location.protocol.startsWith("http");
    this.#button.hidden = !playhead || playhead.buffer.empty || !reachable;
  }

  /** To what is on screen: the bout, its highlights, or this very moment if it is paused. */
  #copyLink(): void {
    if (!this.#playhead) return;
    const { buffer, time, playing, highlights } = this.#playhead;
    copyLink(address({
      bout: buffer.bout || undefined,
      t: playing ? undefined : Number(time.toFixed(3)),
      play: playing && highlights ? "highlights" : undefined,
      why: this.inspected(),
    }));
  }

  async #keep(): Promise<void> {
    const buffer = this.#playhead?.buffer;
    if (buffer) download(`${buffer.title}.html`, await exportHtml(buffer));
  }
}
