/** The page plays the replay that is packed inside it, or else whatever its server offers. */

import layout from "../layout.html" with { type: "text" };
import { unpack } from "./bout/packed.ts";
import { loadFont } from "./font.ts";
import { goOnline } from "./online.ts";
import { element } from "./overlay/dom.ts";
import { markBout, showNotice } from "./overlay/notice.ts";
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
  linkToResults();
  try {
    const buffer = await unpack(packed);
    viewer.show(buffer);
    markBout("Unfinished", buffer.stoppage && `No verdict: ${buffer.stoppage}.`);
  } catch (error) {
    showNotice({ title: "This replay cannot be played", detail: String(error) });
  }
}

/** A page of a tournament's site names the page that it belongs to. */
function linkToResults(): void {
  const results = document.querySelector<HTMLLinkElement>("link[rel=up]");
  if (!results) return;
  Object.assign(element("brand"), { href: results.href, ariaLabel: "Results" });
  element("brand-name").textContent = "Results";
  element("back").hidden = false;
}
