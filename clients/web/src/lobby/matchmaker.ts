import { encode } from "@msgpack/msgpack";
import { element, setText } from "../overlay/dom.ts";
import { go } from "../route.ts";
import { keepKey } from "../server/keyring.ts";
import type { Session } from "../server/session.ts";
import { CornerPicker } from "./corner.ts";
import { Shelf } from "./shelf.ts";

/** Bytes that a request takes besides its seats. */
const ENVELOPE = 100;

/** The form that starts a bout between built-in strategies or dropped files. */
export class Matchmaker {
  #form = element("matchmaker", HTMLFormElement);
  #fight = element("fight", HTMLButtonElement);
  #seconds = element("seconds", HTMLInputElement);
  #seed = element("seed", HTMLInputElement);
  #shelf = new Shelf();
  #corners: CornerPicker[] = [0, 1].map((seat) =>
    new CornerPicker(seat, (files) => this.#take(files, seat), () => this.#sitOnlyAt(seat))
  );

  constructor(private session: Session) {
    element("picks").append(...this.#corners.map((corner) => corner.root));
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#attempt(() => this.#create());
    };
    // The whole lobby takes files, since the browser would open any that missed.
    const lobby = element("lobby");
    lobby.ondragover = (event) => {
      event.preventDefault();
      this.#highlight(this.#seatUnder(event));
    };
    lobby.ondragleave = () => this.#highlight(undefined);
    lobby.ondrop = (event) => {
      event.preventDefault();
      this.#highlight(undefined);
      this.#take([...event.dataTransfer?.files ?? []], this.#seatUnder(event));
    };
  }

  update(): void {
    const { hello, mayCreate } = this.session;
    this.#form.hidden = !mayCreate;
    if (!hello) return;
    this.#seconds.max = String(hello.limits.bout_seconds);
    for (const corner of this.#corners) corner.offer(hello.strategies, this.#shelf.strategies);
  }

  get #mostBytes(): number {
    return this.session.hello?.limits.upload_bytes ?? 0;
  }

  #seatUnder({ target }: Event): number {
    return Math.max(0, this.#corners.findIndex(({ root }) => root.contains(target as Node)));
  }

  #highlight(seat: number | undefined): void {
    this.#corners.forEach(({ root }, at) => root.classList.toggle("target", at === seat));
  }

  /** Two strategies at once fill both corners. */
  #take(files: File[], seat: number): void {
    this.#attempt(async () => {
      const strategies = await this.#shelf.add(files, this.#mostBytes);
      this.update();
      strategies.slice(0, 2).forEach((name, index) =>
        this.#corners[(seat + index) % 2]!.pick(name)
      );
    });
  }

  #sitOnlyAt(seat: number): void {
    if (!this.#corners[seat]?.mine) return;
    this.#corners.forEach((corner, at) => at !== seat && corner.mine && corner.vacate());
  }

  async #create(): Promise<void> {
    const seats = this.#corners.map(({ strategy, isFile, role }) => ({
      strategy: isFile ? this.#shelf.upload(strategy) : strategy,
      remote: role !== "alone",
    }));
    if (encode(seats).length + ENVELOPE > this.#mostBytes) {
      const limit = Math.floor(this.#mostBytes / 1024);
      throw new Error(`Together, the files are larger than the limit of ${limit} KB.`);
    }
    const mine = this.#corners.findIndex((corner) => corner.mine);
    const { bout, tokens } = await this.session.ask("create", {
      seats,
      seconds: this.#seconds.valueAsNumber,
      seed: this.#seed.value ? this.#seed.valueAsNumber : undefined,
    });
    tokens.forEach((key, seat) => key && keepKey(bout, seat, key));
    const why = this.#corners[mine]?.role === "coach" ? mine : undefined;
    go({ bout, seat: mine < 0 ? undefined : mine, why });
  }

  /** Whatever goes wrong is said under the form, which keeps all that was entered. */
  async #attempt(work: () => Promise<void>): Promise<void> {
    this.#fight.disabled = true;
    setText(element("refusal"), "");
    await work().catch((error: Error) => setText(element("refusal"), error.message));
    this.#fight.disabled = false;
  }
}
