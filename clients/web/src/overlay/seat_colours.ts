import type { BoutBuffer } from "../bout/buffer.ts";
import { element } from "./dom.ts";

/** Dress the page for a bout: each seat in its team's colour, or in its own shade of that. */
export function setSeatColours(buffer: BoutBuffer | undefined): void {
  element("picture").classList.toggle("crowded", buffer?.lineup.crowded ?? false);
  buffer?.setup.scene.seats.forEach(({ colour }, seat) => {
    const shaded = buffer.lineup.mates(seat).length > 1 && /^#[0-9a-f]{6}$/i.test(colour);
    const worn = shaded ? colour : `var(--team-${buffer.lineup.team(seat)}, var(--dim))`;
    document.body.style.setProperty(`--seat-${seat}`, worn);
  });
}
