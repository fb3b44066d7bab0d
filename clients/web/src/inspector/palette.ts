/** The colours that tie the inspector's rows to the paths in the ring. */

const REJECTED = ["#e58bff", "#8ef0a0", "#ff9d8a", "#c8cede"];

export function modeColour(mode: string | undefined): string {
  return mode === "attack" ? "#ffc84a" : "#5fdcff";
}

export function rejectedColour(rank: number): string {
  return REJECTED[rank % REJECTED.length]!;
}
