import { complain, toast } from "../overlay/toast.ts";
import { currentRoute, go, type Route } from "../route.ts";
import { Tape } from "../tape.ts";
import { isRefusal } from "./connection.ts";
import { dropKey, keysTo } from "./keyring.ts";
import { type Ended, isLive, isOn, type Listing, type Streamed } from "./protocol.ts";
import { Seat } from "./seat.ts";
import type { Session } from "./session.ts";

/** Fills a tape with the bout that the address names, from a seat if it names one. */
export class Tuner {
  bout?: string;
  tape?: Tape;
  seat?: Seat;
  ending?: Ended;
  /** Why the server would not show the bout. */
  refusal?: string;
  /** What has been asked of the present connection. */
  #tuned?: string;
  #notesFetched = false;
  /** Whether the server's programme, rather than the address, chose the bout. */
  #featuring = false;

  constructor(
    private session: Session,
    private onChange: () => void,
    private isEngrossed: () => boolean,
  ) {}

  /** A demo, or the server of one replay, opens on its bout instead. */
  get inLobby(): boolean {
    const { page, bout } = currentRoute();
    return !bout && (page ? page === "lobby" : this.session.hello?.featured === false);
  }

  get listing(): Listing | undefined {
    return this.session.bouts.find((listing) => listing.bout === this.bout);
  }

  /** Ask the server for whatever the address now calls for. */
  tune(): void {
    const route = currentRoute();
    const bout = this.inLobby ? undefined : route.bout ?? this.#feature();
    const seat = route.bout ? route.seat : undefined;
    const featured = this.#featuring;
    this.#featuring = !this.inLobby && !route.bout;
    if (bout !== this.bout) {
      const displaced = featured && this.#featuring && this.tape?.complete && this.isEngrossed();
      if (displaced) return go({ bout: this.bout }, "replace");
      [this.bout, this.#notesFetched] = [bout, false];
      this.tape = this.seat = undefined;
      this.ending = this.refusal = undefined;
    }
    const wanted = JSON.stringify([bout, seat]);
    if (!this.session.ready) {
      // A tape that is whole needs no server.
      if (!this.tape?.complete || this.seat) this.#tuned = undefined;
    } else if (wanted !== this.#tuned) {
      [this.#tuned, this.seat] = [wanted, undefined];
      this.#ask({ bout, seat }).catch((error) => wanted === this.#tuned && this.#fail(error, seat));
    }
  }

  /** A bout that was watched live comes again from its replay, which may have notes. */
  fetchNotes(): void {
    if (this.#notesFetched || this.seat || !this.tape?.complete || !this.tape.setup.live) return;
    [this.#notesFetched, this.#tuned] = [true, undefined];
    this.tune();
  }

  receive(message: Streamed): void {
    if (message.bout !== this.bout) return;
    switch (message.type) {
      case "poses":
        return this.tape?.addPoses(message.poses);
      case "events":
        return void this.tape?.events.push(...message.events);
      case "notes":
        return this.tape?.notebook.addNotes(message.notes);
      case "commands":
        return this.tape?.notebook.addCommands(message.commands);
      case "observation":
        return this.seat?.observe(message);
      case "setup":
        this.tape = new Tape(message, message.bout);
        break;
      case "seated":
        this.seat = new Seat(this.session, message, () => this.tape?.notebook);
        break;
      case "unseated":
        this.seat = undefined;
        toast("Your seat was taken from another page. You are watching now.");
        go({ bout: this.bout }, "replace");
        break;
      case "ended":
        this.ending = message;
        if (this.tape) Object.assign(this.tape, { complete: true, stoppage: message.reason });
        break;
      default:
        return;
    }
    this.onChange();
  }

  #ask({ bout, seat }: Route): Promise<unknown> {
    if (bout === undefined) return this.session.ask("leave", {});
    const keys = keysTo(bout);
    this.refusal = undefined;
    return seat === undefined
      ? this.session.ask("watch", { bout, history: true, tokens: [...keys.values()] })
      : this.session.ask("sit", { bout, seat, history: true, token: keys.get(seat) });
  }

  /** Whoever cannot have the seat can still watch. */
  #fail(error: Error, seat: number | undefined): void {
    if (isRefusal(error, "lost")) return;
    if (seat === undefined) this.refusal = error.message;
    else {
      if (isRefusal(error, "forbidden")) dropKey(this.bout!, seat);
      if (!isRefusal(error, "wrong_state", "unknown_bout")) complain(error);
      go({ ...currentRoute(), seat: undefined }, "replace");
    }
    this.onChange();
  }

  /** Stay with a live bout. After it, move on only once there is something else to see. */
  #feature(): string | undefined {
    const [current, { bouts }] = [this.listing, this.session];
    if (current && isLive(current)) return current.bout;
    return (bouts.findLast(isOn) ?? current ?? bouts.findLast(isLive) ?? bouts.at(-1))?.bout;
  }
}
