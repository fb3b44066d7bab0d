import { VERSION } from "../protocol.ts";
import type { Tuner } from "../tuner.ts";
import { element, setText } from "./dom.ts";

type Notice = [title: string, detail: string, busy?: "busy"];

/** Say why there is no fight on screen, if there is none. */
export function showNotice(tuner: Tuner, canDraw: boolean): void {
  const notice: Notice | undefined = canDraw
    ? choose(tuner)
    : ["No 3D graphics", "The ring needs WebGL 2, which this browser lacks or has turned off."];
  element("notice").hidden = !notice;
  if (!notice) return;
  setText(element("notice-title"), notice[0]);
  setText(element("notice-detail"), notice[1]);
  element("notice-busy").hidden = !notice[2];
}

function choose({ status, hello, featured, tape }: Tuner): Notice | undefined {
  if (status === "lost" && tape?.state !== "recorded") {
    return ["Reconnecting", "The server does not answer. This page keeps trying.", "busy"];
  }
  if (!hello) return undefined;
  if (hello.version !== VERSION) {
    return ["Reload this page", "The server now runs another version of Leitai."];
  }
  if (!featured) {
    if (hello.strategies.length > 0) return undefined;
    return ["No bout is on", "The next one will appear here.", "busy"];
  }
  const billing = featured.seats.join(" v ");
  switch (featured.state) {
    case "starting":
      return [billing, "The fighters are on their way to the ring.", "busy"];
    case "compiling":
      return [
        "Compiling the fighters",
        "This takes about a minute, and only happens the first time.",
        "busy",
      ];
    case "failed":
      return ["The bout was stopped", `Reason: ${featured.reason}.`];
  }
}
