import type { Cause } from "../bout/inspector_notes.ts";
import type { Playhead } from "../bout/playhead.ts";
import { CAPTION_SECONDS, EPSILON, type Hit } from "../bout/records.ts";
import { element, setText } from "../overlay/dom.ts";
import { spaced } from "../overlay/words.ts";

const FLAWS: Record<string, string> = {
  arm_punch: "it had no weight behind it",
  slap: "it was a slap",
  soft: "it was slow",
  spoiled: "its thrower had just been hit",
  two_handed: "both hands struck at once",
};

/** A fighter's latest hit: the move that threw it, and the way to the decision behind that. */
export class LatestHit {
  #root = element("latest-hit");
  #move = element("thrown");
  #detail = element("landing");
  #decision = element("decision", HTMLButtonElement);
  #earlier = element("earlier-hit", HTMLButtonElement);
  #later = element("later-hit", HTMLButtonElement);
  /** The hit whose decision was asked for. It stays on show until it has landed. */
  #awaited?: Hit;

  draw(playhead: Playhead, seat: number): void {
    const { buffer, time } = playhead;
    const hits = buffer.hits.filter(({ by }) => by === seat);
    const causeOf = (hit: Hit) => buffer.notes.cause(hit);
    const isAhead = (hit: Hit) => hit.time > time + EPSILON;
    this.#awaited = hits.find((hit) =>
      hit === this.#awaited && isAhead(hit) && time > causeOf(hit).time - EPSILON
    );
    const hit = this.#awaited ?? hits.findLast((hit) => !isAhead(hit));
    const cause = hit && causeOf(hit);
    const onScreen = hit !== undefined && time < hit.time + CAPTION_SECONDS;
    this.#root.classList.toggle("past", !onScreen);
    setText(this.#move, hit ? spaced(cause?.move ?? hit.with) : "No hit yet");
    setText(this.#detail, hit && cause ? describe(hit, cause, time) : "");

    const stopAt = (button: HTMLButtonElement, moment: number | undefined, awaited?: Hit) => {
      button.disabled = moment === undefined;
      button.onclick = () => {
        this.#awaited = awaited;
        playhead.stopAt(moment ?? time);
      };
    };
    stopAt(this.#earlier, hits.findLast((hit) => hit.time < time - EPSILON)?.time);
    stopAt(this.#later, hits.find(isAhead)?.time);
    stopAt(this.#decision, this.#awaited ? hit?.time : cause?.time, hit);
    setText(this.#decision, this.#awaited ? "See it land" : "See the decision");
  }
}

function describe(hit: Hit, cause: Cause, now: number): string {
  const blow = `on the ${spaced(hit.part)} at ${hit.speed.toFixed(1)} m/s`;
  if (now < hit.time - EPSILON) return `Lands ${blow}, ${(hit.time - now).toFixed(2)} s from now.`;
  const delay = (hit.time - cause.time).toFixed(2);
  const share = `${(100 * hit.clean).toFixed(0)}%`;
  const flaw = hit.flaw ? ` It counted ${share}: ${FLAWS[hit.flaw] ?? spaced(hit.flaw)}.` : "";
  return `Landed ${blow}, ${delay} s after it ${cause.planned ? "was chosen" : "began"}.${flaw}`;
}
