/** Where a camera should stand to see three or four fighters apart. */

import type * as THREE from "three";

const CANDIDATES = 72;
/** Metres apart in the picture at which two fighters no longer hide much of each other. */
const BREADTH = 0.4;
/** What a walk of one radian round the ring costs, where one hidden fighter costs 1. */
const TURN_COST = 0.3;

/** The azimuth from which the `subjects` are least hidden by `everyone`, not far from `present`. */
export function clearestAzimuth(
  subjects: THREE.Vector3[],
  everyone: THREE.Vector3[],
  present: number,
): number {
  let best = { azimuth: present, cost: Infinity };
  for (let index = -CANDIDATES / 2; index < CANDIDATES / 2; index++) {
    const turn = 2 * Math.PI * index / CANDIDATES;
    const cost = hidden(subjects, everyone, present + turn) + TURN_COST * Math.abs(turn);
    if (cost < best.cost) best = { azimuth: present + turn, cost };
  }
  return best.azimuth;
}

function hidden(subjects: THREE.Vector3[], everyone: THREE.Vector3[], azimuth: number): number {
  const [along, across] = [Math.cos(azimuth), Math.sin(azimuth)];
  let sum = 0;
  for (const subject of subjects) {
    for (const other of everyone) {
      const [x, y] = [other.x - subject.x, other.y - subject.y];
      const inFront = x * along + y * across > 0;
      if (inFront) sum += Math.exp(-(((y * along - x * across) / BREADTH) ** 2));
    }
  }
  return sum;
}
