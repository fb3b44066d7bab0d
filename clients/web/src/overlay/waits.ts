import { Lineup } from "../bout/lineup.ts";
import { address } from "../route.ts";
import { isLive, type Listing } from "../server/protocol.ts";
import type { Session } from "../server/session.ts";
import type { Subscriber } from "../server/subscriber.ts";
import { isForGuest, keysTo } from "../server/tokens.ts";
import type { Notice } from "./notice.ts";

const LIST = new Intl.ListFormat("en-GB");
/** In the words of the server's log. */
const COMPILING = "Compiling for this machine. That happens once, and takes about half a minute.";

/** Why there is no fight on screen, if there is none. */
export function describeWait({ status }: Session, subscriber: Subscriber): Notice | undefined {
  const { bout, buffer, listing, ending, refusal } = subscriber;
  if (status === "outdated") {
    return { title: "Reload this page", detail: "The server now runs another version of Leitai." };
  }
  if (status === "lost" && !buffer?.complete) {
    return wait("Reconnecting", "The server does not answer. This page keeps trying.");
  }
  if (status !== "ready" || subscriber.inLobby) return undefined;
  if (!bout) return wait("No bout is on", "The next one will appear here.");
  if (refusal) return { title: "This bout cannot be shown", detail: refusal };
  if (ending && (!buffer || buffer.empty)) {
    return { title: "The bout never began", detail: ending.reason ?? "" };
  }
  return listing && beforeStart(listing);
}

/** What to say beside a recording, if that is what is on screen. */
export function describeRecording({ listing }: Subscriber): string | undefined {
  if (!listing?.recorded) return undefined;
  return isLive(listing) ? `The live bout is next. ${COMPILING}` : "This bout was fought earlier.";
}

function beforeStart({ bout, seats, state }: Listing): Notice | undefined {
  const lineup = new Lineup(seats);
  const title = lineup.title(seats.map((seat) => seat.strategy));
  switch (state) {
    case "waiting": {
      const empty = seats.flatMap(({ remote, taken }, seat) => remote && !taken ? [seat] : []);
      const keys = [...keysTo(bout)].filter(([seat]) => empty.includes(seat));
      const colours = LIST.format(empty.map((seat) => lineup.colour(seat)));
      const invited = empty.some((seat) => isForGuest(bout, seat));
      const patience = invited
        ? " An invitation holds for a day, even if you close this page."
        : "";
      return {
        ...wait(title, `Waiting for someone to take ${colours}.${patience}`),
        invitations: keys.map(([seat, key]) => ({
          corner: lineup.corner(seat),
          team: lineup.team(seat),
          link: address({ bout, seat, key }),
        })),
      };
    }
    case "queued":
      return wait(title, "Every ring is in use. This bout is in the queue.");
    case "starting":
      return wait(title, "The fighters are on their way to the ring.");
    case "compiling":
      return wait("The bout starts soon", COMPILING);
  }
}

function wait(title: string, detail: string): Notice {
  return { title, detail, busy: true };
}
