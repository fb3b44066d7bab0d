import * as THREE from "three";
import { modeColour, rejectedColour } from "../inspector/palette.ts";
import type { Plan } from "../notebook.ts";
import type { Vector } from "../records.ts";

/** The radius of a path, in metres. */
const CHOSEN = 0.0075;
const REJECTED = 0.003;

/** Where the hands went in a replan's rollouts, drawn through whatever stands in front. */
export class Trails {
  readonly root = new THREE.Group();
  #plan?: Plan;

  /** Returns whether the picture changed. */
  show(plan: Plan | undefined): boolean {
    if (plan === this.#plan) return false;
    this.#plan = plan;
    for (const part of this.root.children) (part as THREE.Mesh).geometry.dispose();
    this.root.clear();
    plan?.rejected.forEach(({ paths }, rank) => {
      for (const [hand, path] of paths) {
        this.#add(`rejected/${rank}/${hand}`, path, rejectedColour(rank), REJECTED);
      }
    });
    for (const [hand, path] of plan?.chosen.paths ?? []) {
      this.#add(`chosen/${hand}`, path, modeColour(plan?.modes.get(hand)), CHOSEN);
    }
    return true;
  }

  /** A tube along the path, and a bead called `name` at its end. */
  #add(name: string, path: Vector[], colour: string, radius: number): void {
    const curve = new THREE.CatmullRomCurve3(path.map((point) => new THREE.Vector3(...point)));
    const bead = new THREE.Mesh(new THREE.SphereGeometry(2.4 * radius, 10, 8), ink(colour));
    bead.position.copy(curve.points.at(-1)!);
    bead.name = name;
    const parts: THREE.Mesh[] = [bead];
    if (curve.getLength() > radius) {
      parts.push(
        new THREE.Mesh(new THREE.TubeGeometry(curve, 5 * path.length, radius, 5), ink(colour)),
      );
    }
    for (const part of parts) part.renderOrder = radius === CHOSEN ? 3 : 2;
    this.root.add(...parts);
  }
}

/** Kept for good: a material that is disposed of takes its compiled shader with it. */
const inks = new Map<string, THREE.Material>();

function ink(color: string): THREE.Material {
  const onTop = { depthTest: false, transparent: true, toneMapped: false };
  if (!inks.has(color)) inks.set(color, new THREE.MeshBasicMaterial({ color, ...onTop }));
  return inks.get(color)!;
}
