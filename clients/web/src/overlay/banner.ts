import type { Playhead } from "../playhead.ts";
import type { BoutEvent, Verdict } from "../records.ts";
import { element, setText } from "./dom.ts";
import { corner, manner, spaced } from "./words.ts";

const CALL_SECONDS = 1.4;

interface Call {
  title: string;
  detail?: string;
  /** Whose colour the banner wears. */
  seat?: number;
}

/** The referee's calls, shown for a moment of the bout's own time so that they scrub with it. */
export class Banner {
  #root = element("banner");
  #title = element("banner-title");
  #detail = element("banner-detail");

  draw(playhead: Playhead | undefined): void {
    const call = playhead && !playhead.tape.empty ? latestCall(playhead) : undefined;
    this.#root.hidden = !call;
    if (!call) return;
    setText(this.#title, call.title);
    setText(this.#detail, call.detail ?? "");
    if (call.seat === undefined) delete this.#root.dataset.seat;
    else this.#root.dataset.seat = String(call.seat);
  }
}

function latestCall({ tape, time, atEnd, reel }: Playhead): Call | undefined {
  if (atEnd && tape.stoppage) return { title: "Stopped", detail: tape.stoppage };
  const calls = tape.recent(time, CALL_SECONDS).map((event) => announce(event, tape.names));
  return calls.findLast(Boolean) ??
    (time < CALL_SECONDS && !reel ? { title: "Round 1" } : undefined);
}

function announce(event: BoutEvent, names: string[]): Call | undefined {
  switch (event.kind) {
    case "fall":
      return {
        title: event.by === null ? "Slip" : "Knockdown",
        detail: `${corner(event.seat)} is down`,
        seat: event.seat,
      };
    case "foul":
      return {
        title: "Foul",
        detail: `${corner(event.seat)} · ${event.offence}`,
        seat: event.seat,
      };
    case "restart":
      return event.cause === "round" ? { title: `Round ${event.round}` } : undefined;
    case "verdict":
      return verdict(event, names);
  }
}

function verdict({ winner, reason }: Verdict, names: string[]): Call {
  if (winner === null) {
    if (reason === "no_contest") return { title: "No contest" };
    return { title: "Draw", detail: reason === "draw" ? "" : spaced(reason) };
  }
  const how = manner(reason);
  return { title: `${names[winner]} wins`, detail: `${corner(winner)} · ${how}`, seat: winner };
}
