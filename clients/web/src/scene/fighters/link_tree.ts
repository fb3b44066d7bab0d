import * as THREE from "three";
import type { Moment } from "../../bout/buffer.ts";
import type { Link, Setup, Shape } from "../../bout/records.ts";
import type { Ground } from "../arena/ground.ts";
import { quaternion } from "../solid.ts";
import { ContactShadows } from "./contact_shadows.ts";
import { kitColours, surface } from "./materials.ts";
import { mergeShapes } from "./smooth_union.ts";

/** A glove or a foot: its link, and its place in that link. */
export interface Striker {
  node: THREE.Object3D;
  centre: THREE.Vector3;
  colour: THREE.Color;
}

/** A fighter, as a camera needs to know it. */
export interface FighterRoot {
  seat: number;
  /** Of its root link, kept current by `pose`. */
  position: THREE.Vector3;
  /** Metres from its soles to its crown, and to its root, at rest. */
  stature: number;
  hips: number;
}

/** A scene's links as a tree of meshes, posed from `qpos` as MuJoCo's kinematics would. */
export class LinkTree {
  readonly root = new THREE.Group();
  readonly fighters: FighterRoot[] = [];
  readonly strikers: Striker[] = [];
  #nodes: [Link, THREE.Group][] = [];
  #shadows = new ContactShadows();

  constructor({ stage, scene }: Setup, wanted: (shape: Shape) => boolean) {
    const strikers = scene.seats.flatMap((entrant, seat) =>
      entrant.strikers.map((name) => `${seat}/${name}`)
    );
    const inKit = kitColours(stage, scene.seats);
    this.root.add(this.#shadows.root);
    for (const link of stage) {
      const node = new THREE.Group();
      node.name = link.name;
      const worn = link.shapes.filter(wanted).map(inKit);
      const glove = worn.find((shape) => strikers.includes(shape.name));
      const looks = Map.groupBy(worn, (shape) => String(shape.rgba));
      for (const shapes of looks.values()) {
        const glossy = glove !== undefined && shapes.includes(glove);
        const mesh = new THREE.Mesh(mergeShapes(shapes), surface(shapes[0]!, glossy));
        if (shapes.some(({ kind }) => kind === "mesh")) mesh.material.side = THREE.DoubleSide;
        mesh.castShadow = mesh.receiveShadow = true;
        node.add(mesh);
        if (glossy) {
          const centre = new THREE.Vector3(...glove.pos);
          this.strikers.push({ node, centre, colour: mesh.material.color });
        }
      }
      if (this.#nodes.length > 0 && looks.size > 0) {
        this.#shadows.add(node, new THREE.Box3().setFromObject(node));
      }
      (this.#nodes[link.parent]?.[1] ?? this.root).add(node);
      this.#nodes.push([link, node]);
      node.position.fromArray(link.pos);
      quaternion(link.quat, 0, node.quaternion);
    }
    for (const [link, node] of this.#nodes) {
      const seat = link.joints[0]?.kind === "free" && /^(\d+)\//.exec(link.name)?.[1];
      if (seat) this.fighters.push(measure(Number(seat), node));
    }
  }

  pose(moment: Moment | undefined): void {
    this.root.visible = moment !== undefined;
    if (!moment) return;
    for (const [link, node] of this.#nodes) place(link, node, moment);
  }

  /** Darken the ground under the links, where they now are. */
  shade(ground: Ground): void {
    this.#shadows.update(ground);
  }
}

function measure(seat: number, root: THREE.Object3D): FighterRoot {
  const { position } = root;
  const { min, max } = new THREE.Box3().setFromObject(root, true).expandByPoint(position);
  return { seat, position, stature: max.z - min.z, hips: position.z - min.z };
}

const turn = new THREE.Quaternion();
const other = new THREE.Quaternion();
const vector = new THREE.Vector3();

/** Blending joint values, not link positions, keeps limbs joined between two poses. */
function place(link: Link, node: THREE.Object3D, { from, to, blend }: Moment): void {
  const value = (at: number) => THREE.MathUtils.lerp(from.qpos[at] ?? 0, to.qpos[at] ?? 0, blend);
  const rotation = (at: number) =>
    quaternion(from.qpos, at, turn).slerp(quaternion(to.qpos, at, other), blend);

  node.position.fromArray(link.pos);
  quaternion(link.quat, 0, node.quaternion);
  for (const { kind, address, anchor, axis, rest } of link.joints) {
    if (kind === "free") {
      node.position.set(value(address), value(address + 1), value(address + 2));
      node.quaternion.copy(rotation(address + 3));
    } else if (kind === "slide") {
      vector.fromArray(axis).applyQuaternion(node.quaternion);
      node.position.addScaledVector(vector, value(address) - rest);
    } else {
      if (kind === "ball") rotation(address);
      else turn.setFromAxisAngle(vector.fromArray(axis), value(address) - rest);
      // Turn about the anchor: step to it, turn, and step back.
      node.position.add(vector.fromArray(anchor).applyQuaternion(node.quaternion));
      node.quaternion.multiply(turn);
      node.position.sub(vector.fromArray(anchor).applyQuaternion(node.quaternion));
    }
  }
}
