import { Connection } from "./connection.ts";
import { type Create, type Hello, isLive, type Listing, type Message } from "./protocol.ts";
import { Tape } from "./tape.ts";

/** What the page knows of its server, and its choice of a bout to watch. */
export class Tuner {
  status: "connecting" | "connected" | "lost" = "connecting";
  hello?: Hello;
  bouts: Listing[] = [];
  tape?: Tape;
  /** Why the server refused the latest request. */
  refusal = "";
  /** The bout that this page started, until it can be watched. */
  #awaited?: string;
  #watched?: string;
  #connection = new Connection((message) => this.#receive(message), () => this.#lose());

  constructor(private onChange: () => void) {}

  /** The bout on screen, or else the one that will be. */
  get featured(): Listing | undefined {
    return this.#find(this.#awaited) ?? this.#find(this.#watched);
  }

  create(request: Create): void {
    this.refusal = "";
    this.#connection.send(request);
  }

  #receive(message: Message): void {
    switch (message.type) {
      case "poses":
        if (message.bout === this.tape?.bout) this.tape.addPoses(message.poses);
        return;
      case "events":
        if (message.bout === this.tape?.bout) this.tape.events.push(...message.events);
        return;
      case "setup":
        this.tape = new Tape(message);
        break;
      case "hello":
        this.hello = message;
        break;
      case "bouts":
        this.bouts = message.bouts;
        this.#choose();
        this.status = "connected";
        break;
      case "created":
        this.#awaited = message.bout;
        break;
      case "error":
        this.refusal = message.message;
        break;
    }
    const listing = this.#find(this.tape?.bout);
    if (this.tape) this.tape.state = listing?.state ?? "finished";
    this.onChange();
  }

  /** Stay with a live bout. After it, move on only once there is something else to see. */
  #choose(): void {
    const current = this.#find(this.#watched);
    const awaited = this.#find(this.#awaited);
    let next = current ?? this.bouts.findLast(isLive) ?? this.bouts.at(-1);
    if (awaited) {
      if (awaited.state !== "starting") [next, this.#awaited] = [awaited, undefined];
    } else if (current && !isLive(current)) {
      next = this.bouts.findLast((bout) => isLive(bout) && bout.state !== "starting") ?? current;
    }
    if (next && (next !== current || this.status !== "connected")) {
      this.#connection.send({ type: "watch", bout: next.bout });
    }
    this.#watched = next?.bout;
    if (this.tape?.bout !== this.#watched) this.tape = undefined;
  }

  #find(bout: string | undefined): Listing | undefined {
    return this.bouts.find((listing) => listing.bout === bout);
  }

  #lose(): void {
    this.status = "lost";
    this.onChange();
  }
}
