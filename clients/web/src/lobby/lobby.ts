import { element, refill } from "../overlay/dom.ts";
import { showError } from "../overlay/toast.ts";
import { isRefusal } from "../server/connection.ts";
import { isLive, type Listing } from "../server/protocol.ts";
import type { Session } from "../server/session.ts";
import { BoutForm } from "./bout_form.ts";
import { boutRow } from "./bout_row.ts";
import { SignInForm } from "./sign_in_form.ts";

const PAGE = 20;

/** The front page: live bouts, replays, and the form that starts another. */
export class Lobby {
  #root = element("lobby");
  #more = element("more");
  #parts: (BoutForm | SignInForm)[];
  /** By bout: the pages of the server's list, and bouts that ended while this one was open. */
  #replays = new Map<string, Listing>();
  #oldest?: string;
  #listed = false;

  constructor(private session: Session) {
    this.#parts = [new BoutForm(session), new SignInForm(session)];
    this.#more.onclick = () => this.#list(this.#oldest);
  }

  update(shown: boolean): void {
    this.#root.hidden = !shown || !this.session.hello;
    const open = shown && this.session.ready;
    if (open && !this.#listed) this.#list(undefined);
    this.#listed = open;
    if (!open) return;
    for (const part of this.#parts) part.update();
    this.#draw();
  }

  async #list(before: string | undefined): Promise<void> {
    try {
      const { replays, more } = await this.session.ask("list", { before, count: PAGE });
      if (!before) this.#replays.clear();
      for (const listing of replays) this.#replays.set(listing.bout, listing);
      this.#oldest = replays.at(-1)?.bout;
      this.#more.hidden = !more;
      this.#draw();
    } catch (error) {
      if (!isRefusal(error, "lost")) showError(error);
    }
  }

  #draw(): void {
    const { bouts } = this.session;
    for (const listing of bouts) if (!isLive(listing)) this.#replays.set(listing.bout, listing);
    const lists = { "live-bouts": bouts.filter(isLive), replays: [...this.#replays.values()] };
    for (const [id, listings] of Object.entries(lists)) {
      listings.sort((one, other) => other.created - one.created);
      refill(element(id), listings, () => listings.map(boutRow));
    }
  }
}
