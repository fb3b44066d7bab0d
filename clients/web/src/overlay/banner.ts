import type { Playhead } from "../playhead.ts";
import type { BoutEvent, Verdict } from "../records.ts";
import type { Tape } from "../tape.ts";
import { element, setText } from "./dom.ts";
import { manner, spaced } from "./words.ts";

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
  const calls = tape.recent(time, CALL_SECONDS).map((event) => announce(event, tape));
  return calls.findLast(Boolean) ??
    (time < CALL_SECONDS && !reel ? { title: "Round 1" } : undefined);
}

function announce(event: BoutEvent, tape: Tape): Call | undefined {
  const call = (title: string, seat: number, what: string) => {
    return { title, detail: `${tape.lineup.corner(seat)} ${what}`, seat };
  };
  switch (event.kind) {
    case "fall":
      if (event.off) return call("Over the edge", event.seat, "is off the platform");
      return call(event.by === null ? "Slip" : "Knockdown", event.seat, "is down");
    case "foul":
      return call("Foul", event.seat, `· ${event.offence}`);
    case "out":
      return call(`${tape.names[event.seat]} is out`, event.seat, `· ${manner(event.reason)}`);
    case "restart":
      return event.cause === "round" ? { title: `Round ${event.round}` } : undefined;
    case "verdict":
      return verdict(event, tape);
  }
}

function verdict({ winner, reason }: Verdict, { names, lineup }: Tape): Call {
  if (winner === null) {
    if (reason === "no_contest") return { title: "No contest" };
    return { title: "Draw", detail: reason === "draw" ? "" : spaced(reason) };
  }
  const mates = lineup.mates(winner);
  const [title, who] = mates.length > 1
    ? [lineup.side(winner), mates.map((seat) => names[seat]).join(" & ")]
    : [names[winner], lineup.corner(winner)];
  return { title: `${title} wins`, detail: `${who} · ${manner(reason)}`, seat: mates[0] };
}
