import type { BoutBuffer } from "../bout/buffer.ts";
import type { Playhead } from "../bout/playhead.ts";
import type { BoutEvent, Verdict } from "../bout/records.ts";
import { element, inColour, setText } from "./dom.ts";
import { manner, spaced, upAt } from "./words.ts";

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
    const call = playhead && !playhead.buffer.empty ? latestCall(playhead) : undefined;
    this.#root.hidden = !call;
    if (!call) return;
    setText(this.#title, call.title);
    setText(this.#detail, call.detail ?? "");
    if (call.seat !== undefined) return void inColour(call.seat, this.#root);
    delete this.#root.dataset.seat;
    this.#root.style.removeProperty("--seat");
  }
}

function latestCall({ buffer, time, atEnd, highlights }: Playhead): Call | undefined {
  if (atEnd && buffer.stoppage) return { title: "Stopped", detail: buffer.stoppage };
  const calls = buffer.recent(time, CALL_SECONDS).map((event) => announce(event, buffer));
  return calls.findLast(Boolean) ??
    (time < CALL_SECONDS && !highlights ? { title: "Round 1" } : undefined);
}

function announce(event: BoutEvent, buffer: BoutBuffer): Call | undefined {
  const call = (title: string, seat: number, what: string) => {
    return { title, detail: `${buffer.lineup.corner(seat)} ${what}`, seat };
  };
  switch (event.kind) {
    case "fall":
      if (event.off) return call("Over the edge", event.seat, "is off the platform");
      return call(event.by === null ? "Slip" : "Knockdown", event.seat, "is down");
    case "rise":
      return call(
        "Beats the count",
        event.seat,
        `is ${upAt(buffer.latestCount(event.seat, event.time))}`,
      );
    case "foul":
      return call("Foul", event.seat, `· ${event.offence}`);
    case "out":
      return call(`${buffer.names[event.seat]} is out`, event.seat, `· ${manner(event.reason)}`);
    case "restart":
      if (event.cause === "round") return { title: `Round ${event.round}` };
      if (event.cause === "out") return undefined;
      return { title: event.cause === "break" ? "Break" : "Box on", detail: "From their marks" };
    case "verdict":
      return verdict(event, buffer);
  }
}

function verdict({ winner, reason }: Verdict, { names, lineup }: BoutBuffer): Call {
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
