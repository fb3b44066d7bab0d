/** The page plays the replay that is packed inside it, or else whatever its server offers. */

import layout from "../layout.html" with { type: "text" };
import { loadFont } from "./font.ts";
import { goOnline } from "./online.ts";
import { showNotice } from "./overlay/notice.ts";
import { unpack } from "./packed.ts";
import { Screen } from "./screen.ts";

loadFont().catch(console.warn).then(start);

async function start(): Promise<void> {
  document.body.insertAdjacentHTML("afterbegin", layout);
  const screen = new Screen();
  // For the browser's console, and for tests.
  Object.assign(globalThis, {
    leitai: {
      get playhead() {
        return screen.playhead;
      },
      get settled() {
        return screen.arena?.settled;
      },
      locate: (link: string) => screen.arena?.locate(link),
      project: (link: string) => screen.arena?.project(link),
    },
  });

  const packed = document.getElementById("replay")?.textContent;
  if (packed === undefined) return goOnline(screen);
  try {
    screen.show(await unpack(packed));
  } catch (error) {
    showNotice({ title: "This replay cannot be played", detail: String(error) });
  }
}
