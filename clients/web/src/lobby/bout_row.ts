import { Lineup } from "../bout/lineup.ts";
import { inTeamColour, make } from "../overlay/dom.ts";
import { manner, minutes, scoreDigits, spaced } from "../overlay/words.ts";
import { address } from "../route.ts";
import { isLive, type Listing } from "../server/protocol.ts";

const DATE = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

/** One bout's row in the lobby, which is a link to it. */
export function boutRow(listing: Listing): HTMLElement {
  const { bout, seats, arena, state, verdict, owner, seconds, played, created } = listing;
  const lineup = new Lineup(seats);
  const winners = verdict && verdict.winner !== null ? lineup.mates(verdict.winner) : [];
  const digits = scoreDigits(verdict?.scores ?? [], lineup.teams);
  const names = seats.map(({ strategy, player }, seat) => {
    const name = make("bdi", winners.includes(seat) ? "winner" : "", strategy);
    const remark = [verdict?.scores[seat]?.toFixed(digits), player].filter(Boolean).join(" · ");
    return inTeamColour(lineup.team(seat), make("span", "", name, make("small", "", remark)));
  });
  const facts = [
    arena !== "ring" && arena,
    played !== null ? minutes(played) : (verdict || isLive(listing)) && minutes(seconds),
    owner && `by ${owner}`,
    DATE.format(1000 * created),
  ];
  const link = make(
    "a",
    `bout-row ${state}`,
    make("div", "names", ...names),
    make("div", "outcome", outcome(listing, lineup)),
    make("div", "facts", facts.filter(Boolean).join(" · ")),
  );
  link.href = address({ bout });
  link.title = listing.reason ?? "";
  return make("li", "", link);
}

function outcome(listing: Listing, lineup: Lineup): string {
  const { state, verdict, recorded } = listing;
  if (recorded) return "recording";
  if (isLive(listing) || !verdict) return state === "running" ? "live" : state;
  if (verdict.winner === null) {
    return verdict.reason === "no_contest" ? spaced(verdict.reason) : "draw";
  }
  return `${lineup.side(verdict.winner).toLowerCase()} ${manner(verdict.reason)}`;
}
