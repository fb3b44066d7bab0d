import * as THREE from "three";
import type { Ground } from "../arena/ground.ts";
import { glowTexture } from "../textures.ts";

/** Metres above the canvas at which a link stops darkening it, and the spread of the dark. */
const REACH = 0.22;
const SPREAD = 0.3;

const UP = new THREE.Vector3(0, 0, 1);
const centre = new THREE.Vector3();
const forward = new THREE.Vector3();

/** Soft dark patches under whatever is near the canvas. Without them feet seem to hover. */
export class ContactShadows {
  readonly root = new THREE.Group();
  #texture = glowTexture();
  #patches: [THREE.Object3D, THREE.Vector3, THREE.Mesh<THREE.PlaneGeometry, THREE.Material>][] = [];

  /** `bounds` holds the link's shapes, in its own frame. */
  add(link: THREE.Object3D, bounds: THREE.Box3): void {
    const { x, y } = bounds.getSize(new THREE.Vector3());
    const patch = new THREE.Mesh(
      new THREE.PlaneGeometry(1.6 * x + SPREAD, 1.6 * y + SPREAD),
      new THREE.MeshBasicMaterial({
        map: this.#texture,
        color: 0,
        transparent: true,
        depthWrite: false,
      }),
    );
    this.root.add(patch);
    this.#patches.push([link, bounds.getCenter(new THREE.Vector3()), patch]);
  }

  update(ground: Ground): void {
    for (const [link, middle, patch] of this.#patches) {
      link.localToWorld(centre.copy(middle));
      const { height, normal } = ground.under(centre);
      patch.visible = centre.z - height < REACH;
      forward.setFromMatrixColumn(link.matrixWorld, 0);
      patch.position.set(centre.x, centre.y, height + 0.003);
      patch.quaternion.setFromUnitVectors(UP, normal);
      patch.rotateZ(Math.atan2(forward.y, forward.x));
      patch.material.opacity = Math.min(0.85, 1 - (centre.z - height) / REACH);
    }
  }
}
