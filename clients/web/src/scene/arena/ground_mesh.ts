/** An arena's ground, covered in the ring's canvas. */

import * as THREE from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { Solid } from "../solid.ts";
import type { Ground } from "./ground.ts";

const RISER = "#27304f";
const NOSING = "#e8ecf6";
/** How much of its colour the canvas has at the lowest place, and at the highest. */
const SHADES = [0.3, 1.3] as const;
/** Metres. Ground that rises by less is shaded as if it rose by this. */
const LEAST_RISE = 0.2;

/** `map` is laid on from above, `width` metres across. Edges are taped, so that steps show. */
export function buildGroundMesh(ground: Ground, map: THREE.Texture, width: number): THREE.Group {
  const group = new THREE.Group();
  if (ground.shapes.length === 0) return group;
  const boxes = ground.shapes.map((shape) => new Solid(shape).mesh());
  const tops = mergeGeometries(boxes.map((box) => faces(box, true)));
  const risers = mergeGeometries(boxes.map((box) => faces(box, false)));
  drape(tops, width);
  shade(tops);
  const meshes = [
    new THREE.Mesh(tops, new THREE.MeshLambertMaterial({ map, vertexColors: true })),
    new THREE.Mesh(risers, new THREE.MeshLambertMaterial({ color: RISER })),
  ];
  for (const mesh of meshes) mesh.receiveShadow = true;
  const edges = new THREE.LineSegments(
    new THREE.EdgesGeometry(tops, 2).translate(0, 0, 0.002),
    new THREE.LineBasicMaterial({ color: NOSING, transparent: true, opacity: 0.45 }),
  );
  return group.add(...meshes, edges);
}

/** Give each vertex the place in the texture that lies straight above it. */
export function drape(geometry: THREE.BufferGeometry, width: number): THREE.BufferGeometry {
  const [places, uv] = [geometry.getAttribute("position"), geometry.getAttribute("uv")];
  for (let at = 0; at < places.count; at++) {
    uv.setXY(at, 0.5 + places.getX(at) / width, 0.5 + places.getY(at) / width);
  }
  return geometry;
}

/** The faces of a box that look up, or the others. */
function faces(box: THREE.BufferGeometry, upward: boolean): THREE.BufferGeometry {
  const normals = box.getAttribute("normal");
  const kept = [...box.index!.array].filter((at) => normals.getZ(at) > 0.7 === upward);
  return box.clone().setIndex(kept).toNonIndexed();
}

function shade(tops: THREE.BufferGeometry): void {
  const places = tops.getAttribute("position");
  tops.computeBoundingBox();
  const { min, max } = tops.boundingBox!;
  const [middle, rise] = [(min.z + max.z) / 2, Math.max(max.z - min.z, LEAST_RISE)];
  const shades = Array.from({ length: places.count }, (_, at) => {
    const level = THREE.MathUtils.lerp(...SHADES, 0.5 + (places.getZ(at) - middle) / rise);
    return [level, level, level];
  });
  tops.setAttribute("color", new THREE.Float32BufferAttribute(shades.flat(), 3));
}
