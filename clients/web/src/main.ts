/** The page plays the replay that is packed inside it, or else whatever its server offers. */

import layout from "../layout.html" with { type: "text" };
import { unpack } from "./bout/packed.ts";
import { loadFont } from "./font.ts";
import { goOnline } from "./online.ts";
import { showNotice } from "./overlay/notice.ts";
import { Viewer } from "./viewer.ts";

loadFont().catch(console.warn).then(start);

async function start(): Promise<void> {
  document.body.insertAdjacentHTML("afterbegin", layout);
  const viewer = new Viewer();
  // For the browser's console, and for tests.
  Object.assign(globalThis, {
    leitai: {
      get playhead() {
        return viewer.playhead;
      },
      get settled() {
        return viewer.view?.settled;
      },
      locate: (link: string) => viewer.view?.locate(link),
      project: (link: string) => viewer.view?.project(link),
    },
  });

  const packed = document.getElementById("replay")?.textContent;
  if (packed === undefined) return goOnline(viewer);
  try {
    viewer.show(await unpack(packed));
  } catch (error) {
    showNotice({ title: "This replay cannot be played", detail: String(error) });
  }
}
