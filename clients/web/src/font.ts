import medium from "@fontsource/barlow-condensed/files/barlow-condensed-latin-500-normal.woff2" with {
  type: "bytes",
};
import bold from "@fontsource/barlow-condensed/files/barlow-condensed-latin-700-normal.woff2" with {
  type: "bytes",
};

export const FONT = "Barlow Condensed";

/** The typeface travels inside the script, so the page looks the same offline. */
export async function loadFont(): Promise<void> {
  for (const [weight, bytes] of [["500", medium], ["700", bold]] as const) {
    document.fonts.add(await new FontFace(FONT, bytes.slice(), { weight }).load());
  }
}
