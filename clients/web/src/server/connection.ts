import { decode, encode } from "@msgpack/msgpack";
import type { Message, Requests } from "./protocol.ts";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 3000;

/** The server's `error`, or the code `lost` if the connection closed before it answered. */
export class Refusal extends Error {
  constructor(readonly code: string, message: string) {
    super(message);
  }
}

export function isRefusal(error: unknown, ...codes: string[]): error is Refusal {
  return error instanceof Refusal && codes.includes(error.code);
}

type Reply = { type: string; id?: number; code: string; message: string };

/** A websocket to the page's own server, which opens itself again whenever it closes. */
export class Connection {
  #socket = this.#open();
  #retryMs = FIRST_RETRY_MS;
  #asked = 0;
  #awaited = new Map<number | undefined, PromiseWithResolvers<unknown>>();

  constructor(private onMessage: (message: Message) => void, private onLost: () => void) {}

  /** Gives the reply, or fails with a `Refusal`. */
  ask<Type extends keyof Requests>(
    type: Type,
    fields: Requests[Type][0],
  ): Promise<Requests[Type][1]> {
    if (this.#socket.readyState !== WebSocket.OPEN) return Promise.reject(lost());
    const [id, reply] = [++this.#asked, Promise.withResolvers<unknown>()];
    this.#awaited.set(id, reply);
    this.#socket.send(encode({ type, id, ...fields }, { ignoreUndefined: true }).slice());
    return reply.promise as Promise<Requests[Type][1]>;
  }

  #open(): WebSocket {
    const url = new URL("ws", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = new WebSocket(url);
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => this.#receive(decode(data));
    socket.onclose = () => {
      setTimeout(() => this.#socket = this.#open(), this.#retryMs);
      this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
      for (const reply of this.#awaited.values()) reply.reject(lost());
      this.#awaited.clear();
      this.onLost();
    };
    return socket;
  }

  #receive(message: unknown): void {
    this.#retryMs = FIRST_RETRY_MS;
    const { type, id, code, message: why } = message as Reply;
    const reply = this.#awaited.get(id);
    this.#awaited.delete(id);
    if (type === "error") return reply ? reply.reject(new Refusal(code, why)) : console.warn(why);
    this.onMessage(message as Message);
    reply?.resolve(message);
  }
}

function lost(): Refusal {
  return new Refusal("lost", "The server does not answer.");
}
