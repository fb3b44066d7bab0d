import { BoutBuffer } from "../bout/buffer.ts";
import { showError, toast } from "../overlay/toast.ts";
import { currentRoute, go, type Route } from "../route.ts";
import { isRefusal } from "./connection.ts";
import { type Ended, isLive, isOn, type Listing, type Streamed } from "./protocol.ts";
import { Seat } from "./seat.ts";
import type { Session } from "./session.ts";
import { dropKey, keysTo } from "./tokens.ts";

/** Fills a buffer with the bout that the address names, from a seat if it names one. */
export class Subscriber {
  bout?: string;
  buffer?: BoutBuffer;
  seat?: Seat;
  ending?: Ended;
  /** Why the server would not show the bout. */
  refusal?: string;
  /** What has been asked of the present connection. */
  #asked?: string;
  #notesFetched = false;
  /** Whether the server's list of bouts, rather than the address, chose the bout. */
  #featuring = false;

  constructor(
    private session: Session,
    private onChange: () => void,
    private isInUse: () => boolean,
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
  subscribe(): void {
    const route = currentRoute();
    const bout = this.inLobby ? undefined : route.bout ?? this.#feature();
    const seat = route.bout ? route.seat : undefined;
    const featured = this.#featuring;
    this.#featuring = !this.inLobby && !route.bout;
    if (bout !== this.bout) {
      const displaced = featured && this.#featuring && this.buffer?.complete && this.isInUse();
      if (displaced) return go({ bout: this.bout }, "replace");
      [this.bout, this.#notesFetched] = [bout, false];
      this.buffer = this.seat = undefined;
      this.ending = this.refusal = undefined;
    }
    const wanted = JSON.stringify([bout, seat]);
    if (!this.session.ready) {
      // A bout that has all arrived needs no server.
      if (!this.buffer?.complete || this.seat) this.#asked = undefined;
    } else if (wanted !== this.#asked) {
      // Watching the same bout would keep the seat.
      if (this.seat && seat === undefined) this.session.ask("leave", {}).catch(console.warn);
      [this.#asked, this.seat] = [wanted, undefined];
      this.#ask({ bout, seat }).catch((error) => wanted === this.#asked && this.#fail(error, seat));
    }
  }

  /** A bout that was watched live comes again from its replay, which may have notes. */
  fetchNotes(): void {
    const watchedLive = this.buffer?.complete && this.buffer.setup.live;
    if (this.#notesFetched || this.seat || !watchedLive) return;
    [this.#notesFetched, this.#asked] = [true, undefined];
    this.subscribe();
  }

  receive(message: Streamed): void {
    if (message.bout !== this.bout) return;
    switch (message.type) {
      case "poses":
        return this.buffer?.addPoses(message.poses);
      case "events":
        return void this.buffer?.events.push(...message.events);
      case "notes":
        return this.buffer?.notes.addNotes(message.notes);
      case "commands":
        return this.buffer?.notes.addCommands(message.commands);
      case "observation":
        return this.seat?.observe(message);
      case "setup":
        this.buffer = new BoutBuffer(message, message.bout);
        break;
      case "seated":
        this.seat = new Seat(this.session, message, () => this.buffer?.notes);
        break;
      case "unseated":
        this.seat = undefined;
        toast("Your seat was taken from another page. You are watching now.");
        go({ bout: this.bout }, "replace");
        break;
      case "ended":
        this.ending = message;
        if (this.buffer) Object.assign(this.buffer, { complete: true, stoppage: message.reason });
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
      if (!isRefusal(error, "wrong_state", "unknown_bout")) showError(error);
      go({ ...currentRoute(), seat: undefined }, "replace");
    }
    this.onChange();
  }

  /**
   * Stay with a live bout, unless a recording stands in for it. After it, move on only once there
   * is something else to see.
   */
  #feature(): string | undefined {
    const [current, { bouts }] = [this.listing, this.session];
    const recording = bouts.find((listing) => listing.recorded && isLive(listing));
    if (recording) return recording.bout;
    if (current && isLive(current)) return current.bout;
    return (bouts.findLast(isOn) ?? current ?? bouts.findLast(isLive) ?? bouts.at(-1))?.bout;
  }
}
