/** Merging a link's overlapping shapes into one surface, so that it reads as flesh or leather. */

import * as THREE from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Shape } from "../../bout/records.ts";
import { Solid } from "../solid.ts";

/** Metres over which two surfaces blend. A crease is filled by a quarter of this at most. */
const BLEND = 0.022;
/** Merging costs the square of the count, which a replay's scene could make anything. */
const MOST_MERGED = 24;

export function mergeShapes(shapes: Shape[]): THREE.BufferGeometry {
  const solids = shapes.map((shape) => new Solid(shape));
  const rounded = solids.filter((solid) => solid.rounded);
  const merges = rounded.length > 1 && rounded.length <= MOST_MERGED;
  return mergeGeometries(
    solids.map((solid) => merges && solid.rounded ? project(solid.mesh(), rounded) : solid.mesh()),
  );
}

/** Move the vertices onto the smooth union of `solids` by Newton's method, and drop buried faces. */
function project(mesh: THREE.BufferGeometry, solids: Solid[]): THREE.BufferGeometry {
  const [positions, normals] = [mesh.getAttribute("position"), mesh.getAttribute("normal")];
  const [point, normal] = [new THREE.Vector3(), new THREE.Vector3()];
  const buried = new Set<number>();
  for (let index = 0; index < positions.count; index++) {
    point.fromBufferAttribute(positions, index);
    for (let step = 0; step < 3; step++) {
      const distance = smoothUnion(solids, point, normal);
      normal.normalize();
      if (distance < -0.6 * BLEND) buried.add(index);
      if (buried.has(index) || Math.abs(distance) < 1e-5) break;
      point.addScaledVector(normal, -distance);
    }
    positions.setXYZ(index, point.x, point.y, point.z);
    normals.setXYZ(index, normal.x, normal.y, normal.z);
  }
  const corners = [...mesh.index!.array];
  const faces = Array.from(
    { length: corners.length / 3 },
    (_, at) => corners.slice(3 * at, 3 * at + 3),
  );
  return mesh.setIndex(faces.filter((face) => !face.every((corner) => buried.has(corner))).flat());
}

const slope = new THREE.Vector3();

/** The quadratic smooth minimum of the solids' distances, and its gradient. */
function smoothUnion(solids: Solid[], point: THREE.Vector3, gradient: THREE.Vector3): number {
  let nearest = 1;
  for (const solid of solids) {
    const distance = solid.distance(point, slope);
    const share = THREE.MathUtils.clamp(0.5 + 0.5 * (nearest - distance) / BLEND, 0, 1);
    nearest = THREE.MathUtils.lerp(nearest, distance, share) - BLEND * share * (1 - share);
    gradient.lerp(slope, share);
  }
  return nearest;
}
