import * as THREE from "three";
import type { Playhead } from "../../bout/playhead.ts";
import type { LinkTree, Striker } from "../fighters/link_tree.ts";

/** A streak runs back through this many instants, this many seconds apart. */
const POINTS = 14;
const SPACING = 0.01;
/** It shows from the slowest speed that can score, in full at the second, in m/s. */
const FAINT = 2;
const BRIGHT = 5;
/** Anything faster is the referee putting a fighter on his mark. */
const IMPOSSIBLE = 40;
const HALF_WIDTH = 0.085;
const WHITE = new THREE.Color("#fff");

/** The wake of a fast glove, which shows the line of a punch even in a still picture. */
export class Streaks {
  readonly root = new THREE.Group();
  #ribbons: Ribbon[];

  constructor(private links: LinkTree) {
    this.#ribbons = links.strikers.map((striker) => new Ribbon(striker));
    for (const ribbon of this.#ribbons) this.root.add(ribbon.mesh);
  }

  /** The links are taken through the recent past, and left at the playhead's instant. */
  draw(playhead: Playhead | undefined, eye: THREE.Vector3): void {
    this.root.visible = playhead !== undefined && !playhead.atEnd && !playhead.buffer.empty;
    if (!playhead || !this.root.visible) return;
    for (let age = POINTS - 1; age >= 0; age--) {
      this.links.pose(playhead.buffer.at(playhead.time - age * SPACING));
      for (const ribbon of this.#ribbons) ribbon.sample(age);
    }
    for (const ribbon of this.#ribbons) ribbon.face(eye);
  }
}

const [along, across, edge] = [new THREE.Vector3(), new THREE.Vector3(), new THREE.Vector3()];

/** Three vertices to a point: a bright spine between two clear edges. */
class Ribbon {
  readonly mesh: THREE.Mesh;
  #path = Array.from({ length: POINTS }, () => new THREE.Vector3());
  #positions = new THREE.Float32BufferAttribute(9 * POINTS, 3);
  #colours = new THREE.Float32BufferAttribute(12 * POINTS, 4);

  constructor(private striker: Striker) {
    const material = new THREE.MeshBasicMaterial({
      color: striker.colour.clone().lerp(WHITE, 0.2),
      vertexColors: true,
      transparent: true,
      depthWrite: false,
      toneMapped: false,
      side: THREE.DoubleSide,
      forceSinglePass: true,
    });
    const strip = new THREE.PlaneGeometry(1, 1, 2, POINTS - 1)
      .setAttribute("position", this.#positions).setAttribute("color", this.#colours);
    this.mesh = new THREE.Mesh(strip, material);
    this.mesh.frustumCulled = false;
  }

  sample(age: number): void {
    this.striker.node.localToWorld(this.#path[age]!.copy(this.striker.centre));
  }

  face(eye: THREE.Vector3): void {
    let fastest = 0;
    this.#path.forEach((point, age) => {
      const [newer, older] = [this.#path[age - 1] ?? point, this.#path[age + 1] ?? point];
      const speed = point.distanceTo(older) / SPACING;
      const life = 1 - age / (POINTS - 1);
      const opacity = Math.sqrt(life) * THREE.MathUtils.smoothstep(speed, FAINT, BRIGHT);
      fastest = Math.max(fastest, speed);
      across.subVectors(eye, point).cross(along.subVectors(newer, older));
      across.setLength(HALF_WIDTH * Math.sqrt(life));
      for (const side of [-1, 0, 1]) {
        const { x, y, z } = edge.copy(point).addScaledVector(across, side);
        this.#positions.setXYZ(3 * age + side + 1, x, y, z);
        this.#colours.setXYZW(3 * age + side + 1, 1, 1, 1, side ? 0 : opacity);
      }
    });
    this.mesh.visible = fastest > FAINT && fastest < IMPOSSIBLE;
    this.#positions.needsUpdate = this.#colours.needsUpdate = true;
  }
}
