/** Which key does what in a seat. Keys go by their place on the keyboard, whatever its layout. */

import type { Seated } from "../server/protocol.ts";

export interface Binding {
  move: string;
  /** A `KeyboardEvent.code`, or none once the keys run out. */
  code?: string;
  strikes: boolean;
}

/** In the order of the pad's rows. */
const KEYS = new Map([
  ["jab", "KeyJ"],
  ["cross", "KeyK"],
  ["uppercut", "KeyL"],
  ["left_hook", "KeyU"],
  ["right_hook", "KeyI"],
  ["body_hook", "KeyO"],
  ["body_jab", "KeyN"],
  ["body_cross", "KeyM"],
  ["left_uppercut", "KeyH"],
  ["slip_left", "KeyQ"],
  ["high_block", "Space"],
  ["slip_right", "KeyE"],
  ["duck", "KeyZ"],
  ["low_block", "KeyX"],
  ["pull_back", "KeyR"],
  ["parry_left", "KeyF"],
  ["parry_right", "KeyG"],
  ["roll_left", "KeyT"],
  ["roll_right", "KeyB"],
]);
/** Moves that the direction keys, or letting go, already give. */
const NEEDLESS = ["guard", "step_in", "step_back", "circle_left", "circle_right"];

/** The codes of each direction's keys, and its speeds forward and left in m/s. */
export const DIRECTIONS = [
  { name: "forward", codes: ["KeyW", "ArrowUp"], forward: 0.7, left: 0 },
  { name: "left", codes: ["KeyA", "ArrowLeft"], forward: 0, left: 0.5 },
  { name: "back", codes: ["KeyS", "ArrowDown"], forward: -0.6, left: 0 },
  { name: "right", codes: ["KeyD", "ArrowRight"], forward: 0, left: -0.5 },
];

/** The boxing graph's moves have letters, and any other graph's take the digits in order. */
export function bind(moves: Seated["moves"]): Binding[] {
  const known = [...KEYS.keys()].flatMap((name) => moves.filter((move) => move.name === name));
  const others = moves.filter(({ name }) => !KEYS.has(name) && !NEEDLESS.includes(name));
  const digits = [..."1234567890"].map((digit) => `Digit${digit}`);
  return [...known, ...others].map(({ name, striker }) => ({
    move: name,
    code: KEYS.get(name) ?? digits.shift(),
    strikes: Boolean(striker),
  }));
}
