/** How the broadcast says things. */

const CORNERS = ["Red", "Blue", "Green", "Gold"];

export function corner(seat: number): string {
  return CORNERS[seat] ? `${CORNERS[seat]} corner` : `Seat ${seat}`;
}

export function spaced(name: string): string {
  return name.replaceAll("_", " ");
}

/** As in 1:05, or 1:05.2 with one decimal. */
export function minutes(seconds: number, decimals = 0): string {
  const rounded = Number(Math.max(0, seconds).toFixed(decimals));
  const rest = rounded % 60;
  return `${Math.floor(rounded / 60)}:${rest < 10 ? "0" : ""}${rest.toFixed(decimals)}`;
}
