import * as THREE from "three";
import type { Plan } from "../../bout/inspector_notes.ts";
import type { Vector } from "../../bout/records.ts";
import { modeColour, rejectedColour } from "../../inspector/palette.ts";

/** The radius of a path, in metres. */
const BOLD = 0.0075;
const FINE = 0.003;

/** Where the hands went in a replan's rollouts, drawn through whatever stands in front. */
export class RolloutPaths {
  readonly root = new THREE.Group();
  /** Counts the changes to the picture. */
  edition = 0;
  #plan?: Plan;
  #only?: number;

  /** `only` singles out one rollout by its rank, which is 0 for the chosen one. */
  show(plan: Plan | undefined, only: number | undefined): void {
    if (plan === this.#plan && only === this.#only) return;
    [this.#plan, this.#only] = [plan, only];
    this.edition++;
    for (const part of this.root.children) (part as THREE.Mesh).geometry.dispose();
    this.root.clear();
    plan?.rejected.forEach(({ paths }, rank) => {
      if (only !== undefined && only !== rank + 1) return;
      for (const [hand, path] of paths) {
        this.#add(`rejected/${rank}/${hand}`, path, rejectedColour(rank), only ? BOLD : FINE);
      }
    });
    if (only) return;
    for (const [hand, path] of plan?.chosen.paths ?? []) {
      this.#add(`chosen/${hand}`, path, modeColour(plan?.modes.get(hand)), BOLD);
    }
  }

  /** A tube along the path, and a bead called `name` at its end. */
  #add(name: string, path: Vector[], colour: string, radius: number): void {
    const curve = new THREE.CatmullRomCurve3(path.map((point) => new THREE.Vector3(...point)));
    const bead = new THREE.Mesh(new THREE.SphereGeometry(2.4 * radius, 10, 8), material(colour));
    bead.position.copy(curve.points.at(-1)!);
    bead.name = name;
    const parts: THREE.Mesh[] = [bead];
    if (curve.getLength() > radius) {
      parts.push(
        new THREE.Mesh(new THREE.TubeGeometry(curve, 5 * path.length, radius, 5), material(colour)),
      );
    }
    for (const part of parts) part.renderOrder = radius === BOLD ? 3 : 2;
    this.root.add(...parts);
  }
}

/** Kept for good: a material that is disposed of takes its compiled shader with it. */
const materials = new Map<string, THREE.Material>();

function material(color: string): THREE.Material {
  const onTop = { depthTest: false, transparent: true, toneMapped: false };
  if (!materials.has(color)) materials.set(color, new THREE.MeshBasicMaterial({ color, ...onTop }));
  return materials.get(color)!;
}
