import type { Tape } from "../tape.ts";
import { element } from "./dom.ts";

/** Dress the page for a bout: each seat in its team's colour, or in its own shade of that. */
export function wearKits(tape: Tape | undefined): void {
  element("picture").classList.toggle("crowded", tape?.lineup.crowded ?? false);
  tape?.setup.scene.seats.forEach(({ colour = "" }, seat) => {
    const shaded = tape.lineup.mates(seat).length > 1 && /^#[0-9a-f]{6}$/i.test(colour);
    const worn = shaded ? colour : `var(--team-${tape.lineup.team(seat)}, var(--dim))`;
    document.body.style.setProperty(`--seat-${seat}`, worn);
  });
}
