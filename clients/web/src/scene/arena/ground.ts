import * as THREE from "three";
import type { Link, Shape } from "../../bout/records.ts";
import { quaternion } from "../solid.ts";

/** A line of sight is tested against the ground this often and this far, in metres. */
const STRIDE = 0.25;
const FARTHEST = 5;
/** Metres of a fighter's legs that the ground may hide. */
const ANKLES = 0.15;
const UP = new THREE.Vector3(0, 0, 1);

export interface Footing {
  height: number;
  normal: THREE.Vector3;
}

export function isGround(shape: Shape): boolean {
  return shape.kind === "box" && shape.name.startsWith("floor_");
}

/** What fighters stand on: the floor at z = 0, and the boxes that an arena sets on it. */
export class Ground {
  readonly shapes: Shape[];
  /** Around all the boxes, and empty on a flat floor. */
  readonly bounds = new THREE.Box3();
  #blocks: Block[];

  constructor(stage: Link[]) {
    this.shapes = stage[0]?.shapes.filter(isGround) ?? [];
    this.#blocks = this.shapes.map((shape) => new Block(shape));
    for (const block of this.#blocks) this.bounds.union(block.bounds);
  }

  under({ x, y }: { x: number; y: number }): Footing {
    let highest = { height: 0, normal: UP };
    for (const block of this.#blocks) {
      const footing = block.top(x, y);
      if (footing && footing.height > highest.height) highest = footing;
    }
    return highest;
  }

  /** The least angle above level, in radians, from which feet at `place` show along `azimuth`. */
  horizon(place: THREE.Vector3, azimuth: number): number {
    const ankles = this.under(place).height + ANKLES;
    let steepest = 0;
    for (let far = 3 * STRIDE; far <= FARTHEST; far += STRIDE) {
      const [x, y] = [place.x + far * Math.cos(azimuth), place.y + far * Math.sin(azimuth)];
      steepest = Math.max(steepest, (this.under({ x, y }).height - ankles) / far);
    }
    return Math.atan(steepest);
  }
}

class Block {
  readonly bounds: THREE.Box3;
  /** The planes of the faces that look up. The box's top is the lowest of them. */
  #roofs: THREE.Plane[] = [];
  #box: THREE.Box3;
  #back: THREE.Matrix4;

  constructor({ size, pos, quat }: Shape) {
    const half = new THREE.Vector3(...size);
    const frame = new THREE.Matrix4().makeRotationFromQuaternion(quaternion(quat, 0));
    frame.setPosition(...pos);
    this.#box = new THREE.Box3(half.clone().negate(), half).expandByScalar(1e-4);
    this.#back = frame.clone().invert();
    this.bounds = this.#box.clone().applyMatrix4(frame);
    size.forEach((reach, axis) => {
      const normal = new THREE.Vector3().setFromMatrixColumn(frame, axis);
      if (Math.abs(normal.z) < 1e-4) return;
      normal.multiplyScalar(Math.sign(normal.z));
      this.#roofs.push(new THREE.Plane(normal, -normal.dot(new THREE.Vector3(...pos)) - reach));
    });
  }

  top(x: number, y: number): Footing | undefined {
    const { min, max } = this.bounds;
    if (x < min.x || x > max.x || y < min.y || y > max.y) return undefined;
    const lowest = this.#roofs
      .map(({ normal, constant }) => {
        return { height: -(constant + normal.x * x + normal.y * y) / normal.z, normal };
      })
      .reduce((one, other) => one.height < other.height ? one : other);
    const point = new THREE.Vector3(x, y, lowest.height).applyMatrix4(this.#back);
    return this.#box.containsPoint(point) ? lowest : undefined;
  }
}
