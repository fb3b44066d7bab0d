import { decode, encode } from "@msgpack/msgpack";
import type { Message, Request } from "./protocol.ts";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 3000;

/** A websocket to the page's own server, which opens itself again whenever it closes. */
export class Connection {
  #socket?: WebSocket;
  #retryMs = FIRST_RETRY_MS;

  constructor(private onMessage: (message: Message) => void, private onLost: () => void) {
    this.#open();
  }

  send(request: Request): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(encode(request).slice());
  }

  #open(): void {
    const url = new URL("ws", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = this.#socket = new WebSocket(url);
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
      this.#retryMs = FIRST_RETRY_MS;
      this.onMessage(decode(data) as Message);
    };
    socket.onclose = () => {
      this.onLost();
      setTimeout(() => this.#open(), this.#retryMs);
      this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    };
  }
}
