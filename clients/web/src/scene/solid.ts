import * as THREE from "three";
import { mergeVertices, toCreasedNormals } from "three/addons/utils/BufferGeometryUtils.js";
import type { Shape } from "../bout/records.ts";

/** A mesh's faces are shaded as one surface where they meet at a smaller angle. */
const CREASE = THREE.MathUtils.degToRad(40);

/** Read MuJoCo's (w, x, y, z) from `values[at]` on. */
export function quaternion(
  values: ArrayLike<number>,
  at: number,
  out = new THREE.Quaternion(),
): THREE.Quaternion {
  return out.set(values[at + 1] ?? 0, values[at + 2] ?? 0, values[at + 3] ?? 0, values[at] ?? 1)
    .normalize();
}

/** One shape in its link's frame, as a mesh and as a distance field. */
export class Solid {
  /** Only rounded shapes have a distance field. The others keep their edges. */
  readonly rounded: boolean;
  #centre: THREE.Vector3;
  #turn: THREE.Quaternion;
  #back: THREE.Quaternion;
  #radii: THREE.Vector3;

  constructor(private shape: Shape) {
    this.rounded = ["sphere", "capsule", "ellipsoid"].includes(shape.kind);
    this.#centre = new THREE.Vector3(...shape.pos);
    this.#turn = quaternion(shape.quat, 0);
    this.#back = this.#turn.clone().invert();
    this.#radii = new THREE.Vector3(...shape.size);
    if (shape.kind !== "ellipsoid") this.#radii.setScalar(shape.size[0]);
  }

  mesh(): THREE.BufferGeometry {
    return this.#primitive().applyQuaternion(this.#turn).translate(...this.shape.pos);
  }

  /** The signed distance from the surface to `point`, exact near it, and its gradient. */
  distance(point: THREE.Vector3, gradient: THREE.Vector3): number {
    gradient.subVectors(point, this.#centre).applyQuaternion(this.#back);
    if (this.shape.kind === "capsule") {
      gradient.z -= THREE.MathUtils.clamp(gradient.z, -this.shape.size[1], this.shape.size[1]);
    }
    const level = gradient.divide(this.#radii).length();
    const slope = gradient.divide(this.#radii).length();
    if (slope === 0) return -this.#radii.x;
    gradient.divideScalar(slope).applyQuaternion(this.#turn);
    return (level - 1) * level / slope;
  }

  /** three.js builds along y what MuJoCo builds along z. */
  #primitive(): THREE.BufferGeometry {
    const [x, y, z] = this.shape.size;
    const around = THREE.MathUtils.clamp(Math.round(8 + 200 * Math.max(x, z / 2)), 10, 30);
    const upright = Math.PI / 2;
    switch (this.shape.kind) {
      case "mesh":
        return imported(this.shape);
      case "box":
        return new THREE.BoxGeometry(2 * x, 2 * y, 2 * z);
      case "cylinder":
        return new THREE.CylinderGeometry(x, x, 2 * y, around).rotateX(upright);
      case "capsule":
        return new THREE.CapsuleGeometry(x, 2 * y, 5, around, 8).rotateX(upright);
      default:
        return new THREE.SphereGeometry(1, around, Math.round(0.8 * around))
          .rotateX(upright).scale(...this.#radii.toArray());
    }
  }
}

/** With an index and the attributes of three.js's own shapes, so that it merges with them. */
function imported({ points, triangles }: Shape): THREE.BufferGeometry {
  // The copies align the numbers.
  const positions = new Float32Array(Uint8Array.from(points ?? []).buffer);
  const corners = new Uint32Array(Uint8Array.from(triangles ?? []).buffer);
  const plain = new THREE.BufferGeometry().setIndex(new THREE.BufferAttribute(corners, 1))
    .setAttribute("position", new THREE.BufferAttribute(positions, 3));
  // It takes points within a hundredth of a unit to be one, so it is given centimetres.
  const mesh = mergeVertices(toCreasedNormals(plain.scale(100, 100, 100), CREASE));
  const uv = new Float32Array(2 * mesh.getAttribute("position").count);
  return mesh.scale(0.01, 0.01, 0.01).setAttribute("uv", new THREE.BufferAttribute(uv, 2));
}
