import { Lineup } from "../bout/lineup.ts";
import { go } from "../route.ts";
import { isLive, isOn, type Listing, type Saved } from "../server/protocol.ts";
import type { Session } from "../server/session.ts";
import type { Subscriber } from "../server/subscriber.ts";
import { isForGuest, keysTo } from "../server/tokens.ts";
import { tunedIn } from "../server/tuned.ts";
import { button, download, element, inTeamColour, refill } from "./dom.ts";
import { showError } from "./toast.ts";

/** The buttons that act on the bout itself, for everyone, rather than on this page's picture. */
export class Controls {
  /** The seats of this bout whose tuned strategies this browser has kept. */
  tuned = new Map<number, Saved>();

  constructor(
    private session: Session,
    private subscriber: Subscriber,
    inspected: () => number | undefined,
  ) {
    for (const order of ["pause", "resume", "step", "stop"] as const) {
      element(order).onclick = () => {
        if (subscriber.bout) session.ask(order, { bout: subscriber.bout }).catch(showError);
      };
    }
    element("leave").onclick = () => go({ bout: subscriber.bout }, "replace");
    element("next").onclick = () => go({ page: "live" });
    element("save").onclick = () => {
      const [{ seat }, kept] = [subscriber, this.tuned.get(inspected() ?? -1)];
      if (seat && seat.number === inspected()) seat.save().then(save, showError);
      else if (kept) save(kept);
    };
  }

  update(): void {
    const { listing, seat, inLobby, buffer } = this.subscriber;
    const live = listing && isLive(listing) && this.session.ready ? listing : undefined;
    const owned = live !== undefined && !live.recorded && this.session.mayControl(live);
    const paused = live?.state === "paused";
    this.tuned = tunedIn(this.subscriber.bout);
    element("back").hidden = inLobby;
    element("paused").hidden = !paused;
    element("pause").hidden = !owned || paused || !isOn(live);
    element("resume").hidden = element("step").hidden = !owned || !paused;
    element("ask-stop").hidden = !owned;
    element("next").hidden = !buffer?.complete || !this.session.ready ||
      !this.session.bouts.some(isOn);
    element("leave").hidden = !seat;
    const open = live && !seat ? this.#seatsOpenToMe(live) : [];
    const lineup = new Lineup(live?.seats ?? []);
    const takers = () => open.map((seat) => this.#taker(seat, lineup));
    refill(element("take"), [open, lineup.teams], takers);
  }

  /** Never one that someone is in, or that waits for a guest. */
  #seatsOpenToMe({ bout, seats, state }: Listing): number[] {
    const [keys, me] = [keysTo(bout), this.session.access?.player];
    return seats.flatMap(({ player, taken }, seat) => {
      const free = !taken && !(state === "waiting" && isForGuest(bout, seat));
      return free && (keys.has(seat) || (me && player === me)) ? [seat] : [];
    });
  }

  #taker(seat: number, lineup: Lineup): HTMLElement {
    const sit = () => go({ bout: this.subscriber.bout, seat }, "replace");
    return inTeamColour(lineup.team(seat), button(`Take ${lineup.colour(seat)}`, sit, "coloured"));
  }
}

/** The strategy's file, and any graph that it names. */
function save({ name, text, files }: Saved): void {
  download(`${name}.toml`, text);
  for (const [file, bytes] of Object.entries(files)) download(file, bytes.slice());
}
