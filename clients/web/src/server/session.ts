import { showError } from "../overlay/toast.ts";
import { Connection, isRefusal } from "./connection.ts";
import { keepToken, token } from "./tokens.ts";
import {
  type Access,
  type Hello,
  type Listing,
  type Message,
  type Streamed,
  VERSION,
} from "./protocol.ts";

/** What the page knows of its server, and who it is there. It signs in on every connection. */
export class Session {
  status: "connecting" | "ready" | "lost" | "outdated" = "connecting";
  hello?: Hello;
  access?: Access;
  bouts: Listing[] = [];
  /** A token from a link, which replaces the one that is kept only once the server has taken it. */
  offered?: string;
  #connection = new Connection((message) => this.#receive(message), () => this.#enter("lost"));
  readonly ask = this.#connection.ask.bind(this.#connection);

  constructor(private onChange: () => void, private onStream: (message: Streamed) => void) {}

  get ready(): boolean {
    return this.status === "ready";
  }

  get mayCreate(): boolean {
    return this.access !== undefined && !this.access.read_only && this.access.role !== "viewer";
  }

  mayControl({ owner }: Listing): boolean {
    return this.mayCreate && (this.access?.role === "operator" || this.access?.player === owner);
  }

  async signIn(token: string): Promise<void> {
    this.access = (await this.ask("login", { token })).access;
    keepToken(token);
    this.onChange();
  }

  #receive(message: Message): void {
    if (message.type === "hello") {
      this.#greet(message);
    } else if (message.type === "bouts") {
      this.bouts = message.bouts;
      this.onChange();
    } else if ("bout" in message) {
      this.onStream(message);
    }
  }

  async #greet(hello: Hello): Promise<void> {
    if (hello.version !== VERSION) return this.#enter("outdated");
    [this.hello, this.access] = [hello, hello.access];
    let refusal: unknown;
    for (const candidate of new Set([this.offered, token()])) {
      try {
        if (!candidate) continue;
        await this.signIn(candidate);
        refusal = undefined;
        break;
      } catch (error) {
        if (isRefusal(error, "lost")) return;
        if (isRefusal(error, "forbidden", "malformed") && candidate === token()) {
          keepToken(undefined);
        }
        refusal = error;
      }
    }
    this.offered = undefined;
    if (refusal) showError(refusal);
    this.#enter("ready");
  }

  #enter(status: Session["status"]): void {
    this.status = status;
    this.onChange();
  }
}
