/** The dark stands around the ring: their floor, their crowd and their far lights. */

import * as THREE from "three";
import { bannerTexture, glows, spectatorTexture } from "../textures.ts";
import { PLATFORM_HEIGHT } from "./ring.ts";

export const HAZE = "#06070e";

const ROWS = 11;
const ROW_DEPTH = 0.95;
const ROW_RISE = 0.36;
/** Metres from the ropes to the first row, and the most seats in a row. */
const AISLE = 5.2;
const MOST_SEATS = 150;

const random = () => THREE.MathUtils.seededRandom();

export function buildStands(half: number): THREE.Group {
  THREE.MathUtils.seededRandom(1);
  const front = Math.SQRT2 * half + AISLE;
  const floor = new THREE.Mesh(
    new THREE.CircleGeometry(front + ROWS * ROW_DEPTH, 48),
    new THREE.MeshBasicMaterial({ color: "#080a12" }),
  );
  const seats = seating(front);
  const stands = new THREE.Group().add(floor, crowd(seats), phones(seats), hoarding(front - 0.6));
  stands.position.z = -PLATFORM_HEIGHT;
  return stands;
}

function seating(front: number): THREE.Vector3[] {
  const seats = [];
  for (let row = 0; row < ROWS; row++) {
    const radius = front + row * ROW_DEPTH;
    const count = Math.min(MOST_SEATS, Math.floor(2 * Math.PI * radius / 0.62));
    for (let seat = 0; seat < count; seat++) {
      if (random() < 0.08) continue;
      const angle = 2 * Math.PI * (seat + 0.4 * random() + 0.5 * row) / count;
      const height = 0.45 + row * ROW_RISE + 0.14 * random();
      seats.push(new THREE.Vector3(radius * Math.cos(angle), radius * Math.sin(angle), height));
    }
  }
  return seats;
}

/** Cut-outs that face the ring. They come back row first, the order in which they must blend. */
function crowd(seats: THREE.Vector3[]): THREE.InstancedMesh {
  const figure = new THREE.PlaneGeometry(0.66, 0.99).rotateX(Math.PI / 2).translate(0, 0, 0.4);
  const material = new THREE.MeshBasicMaterial({
    map: spectatorTexture(),
    transparent: true,
    depthWrite: false,
  });
  const people = new THREE.InstancedMesh(figure, material, seats.length);
  seats.toReversed().forEach((seat, index) => {
    const place = new THREE.Matrix4().makeRotationZ(Math.atan2(seat.y, seat.x) - Math.PI / 2);
    place.multiply(new THREE.Matrix4().makeRotationY(0.25 * (random() - 0.5))).setPosition(seat);
    people.setMatrixAt(index, place);
    const hue = random() < 0.82 ? 0.63 : 0.99;
    people.setColorAt(index, new THREE.Color().setHSL(hue, 0.38, 0.016 + 0.04 * random() ** 2));
  });
  people.renderOrder = -1;
  return people;
}

function phones(seats: THREE.Vector3[]): THREE.Points {
  const held = seats.filter(() => random() < 0.07)
    .map((seat) => seat.clone().multiplyScalar(0.97).setZ(seat.z + 0.8));
  return glows(held, { color: "#b9ccff", size: 0.55 });
}

/** The lit boards in front of the first row. */
function hoarding(radius: number): THREE.Mesh {
  const height = 0.7;
  const map = bannerTexture();
  map.wrapS = THREE.RepeatWrapping;
  map.repeat.x = -Math.round(2 * Math.PI * radius / (6.4 * height));
  const boards = new THREE.Mesh(
    new THREE.CylinderGeometry(radius, radius, height, 64, 1, true).rotateX(Math.PI / 2),
    new THREE.MeshBasicMaterial({ map, color: "#7c7c88", side: THREE.BackSide }),
  );
  boards.position.z = height / 2;
  return boards;
}
