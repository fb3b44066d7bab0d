import * as THREE from "three";
import type { Link, Shape } from "../../bout/records.ts";
import { bannerTexture, BLUE, canvasTexture, RED } from "../textures.ts";
import type { Ground } from "./ground.ts";
import { buildGroundMesh, drape } from "./ground_mesh.ts";

/** Metres from the floor of the stands up to the canvas, which lies at z = 0. */
export const PLATFORM_HEIGHT = 1;
/** Metres of canvas outside the ropes. */
const APRON = 0.65;
/** Metres of matting round a stage with no ropes, and of the border painted inside its edge. */
const MATTING = 1.7;
const BORDER = 0.3;
const MAT = "#7a2c38";
const WHITE = "#e6e6e0";

export interface RingPlan {
  /** Metres from the centre to the ropes, or to the edge of a stage that has none. */
  half: number;
  /** Metres from the centre to where the floor of the stands begins. */
  edge: number;
  ropeHeights: number[];
}

/** The scene's plain ropes and posts give the measures of the dressed ones that replace them. */
export function isRingPart(shape: Shape): boolean {
  return /^(rope|post)_\d/.test(shape.name);
}

export function measureRing(stage: Link[], { bounds }: Ground): RingPlan {
  const ropes = stage[0]?.shapes.filter((shape) => shape.name.startsWith("rope_0_"));
  if (!ropes) return { half: 2.43, edge: 3.08, ropeHeights: [0.45, 0.85, 1.25] };
  // Rounded, so that the same ring compares equal from one bout to the next.
  const round = (metres: number) => Number(metres.toFixed(3));
  const raised = !ropes[0] && !bounds.isEmpty();
  const reach = ropes[0] ? Math.hypot(ropes[0].pos[0], ropes[0].pos[1]) : raised ? bounds.max.x : 4;
  const half = THREE.MathUtils.clamp(reach, 1, 30);
  return {
    half: round(half),
    edge: round(half + (raised ? MATTING : APRON)),
    ropeHeights: ropes.map((rope) => round(rope.pos[2])),
  };
}

/** The platform, with ropes and corners that fade when they stand in front of the fight. */
export class Ring {
  readonly root = new THREE.Group();
  #sides: THREE.Group[] = [];
  #corners: THREE.Group[] = [];

  constructor(readonly plan: RingPlan, ground: Ground) {
    const raised = plan.ropeHeights.length === 0 && !ground.bounds.isEmpty();
    const width = 2 * plan.edge;
    const [painted, border] = raised ? [2 * plan.half, BORDER] : [width, APRON];
    const texture = canvasTexture(1 - 2 * border / painted);
    const canvas = new THREE.Mesh(
      drape(new THREE.PlaneGeometry(width, width), painted),
      new THREE.MeshLambertMaterial(raised ? { color: MAT } : { map: texture }),
    );
    canvas.receiveShadow = true;
    this.root.add(canvas, buildGroundMesh(ground, texture, painted));

    const cloth = new THREE.MeshBasicMaterial({ map: bannerTexture(), color: "#9a9aa2" });
    [RED, WHITE, BLUE, WHITE].forEach((colour, quarter) => {
      // Each quarter is built as the side at -y with the corner at its -x end, then turned.
      const group = new THREE.Group().rotateZ(quarter * Math.PI / 2);
      group.add(buildSkirt(plan.edge, -PLATFORM_HEIGHT, cloth));
      if (raised) group.add(buildSkirt(plan.half + 0.01, ground.bounds.max.z, cloth));
      this.root.add(group);
      if (plan.ropeHeights.length === 0) return;
      const [side, corner] = [buildSide(plan), buildCorner(plan, colour)];
      group.add(side, corner);
      this.#sides.push(side);
      this.#corners.push(corner);
    });
  }

  clearView(camera: THREE.Vector3, target: THREE.Vector3): void {
    const { smoothstep } = THREE.MathUtils;
    // From far off or high up, the ropes hide little and belong in the picture.
    const close = 1 - smoothstep(camera.distanceTo(target), 6.5, 8.5);
    const low = 1 - smoothstep(camera.z - target.z, 2.4, 3.4);
    const outside = this.#sides.map((side) => {
      const beyond = -side.worldToLocal(camera.clone()).y;
      return smoothstep(beyond, -0.6, 0) * close * low;
    });
    this.#sides.forEach((side, index) => fade(side, 1 - outside[index]!));
    const lineOfSight = new THREE.Line3(camera.clone().setZ(0), target.clone().setZ(0));
    for (const corner of this.#corners) {
      const foot = corner.getWorldPosition(new THREE.Vector3());
      const along = lineOfSight.closestPointToPointParameter(foot, true);
      const gap = lineOfSight.at(along, new THREE.Vector3()).distanceTo(foot);
      fade(corner, along < 1 ? 1 - (1 - smoothstep(gap, 1.6, 1.75)) * close * low : 1);
    }
  }
}

/** Cloth from z = 0 up or down to `height`. */
function buildSkirt(half: number, height: number, cloth: THREE.Material): THREE.Mesh {
  const skirt = new THREE.Mesh(new THREE.PlaneGeometry(2 * half, Math.abs(height)), cloth);
  skirt.rotateX(Math.PI / 2).position.set(0, -half, height / 2);
  return skirt;
}

function buildSide({ half, ropeHeights }: RingPlan): THREE.Group {
  const side = new THREE.Group();
  side.position.y = -half;
  ropeHeights.forEach((height, level) => {
    const colour = [BLUE, WHITE, RED][level % 3]!;
    const rope = part(new THREE.CylinderGeometry(0.022, 0.022, 2 * half, 12), colour, 0.4);
    rope.rotateZ(Math.PI / 2).position.z = height;
    side.add(rope);
  });
  const [lowest, highest] = [Math.min(...ropeHeights), Math.max(...ropeHeights)];
  for (const x of [-half / 3, half / 3]) {
    const strap = part(new THREE.BoxGeometry(0.04, 0.008, highest - lowest), WHITE, 0.8);
    strap.position.set(x, 0, (lowest + highest) / 2);
    side.add(strap);
  }
  return side;
}

/** A pad where the ropes meet, and behind it along -x a post with a turnbuckle for each rope. */
function buildCorner({ half, ropeHeights }: RingPlan, colour: string): THREE.Group {
  const corner = new THREE.Group().rotateZ(Math.PI / 4);
  corner.position.set(-half, -half, 0);
  const [lowest, highest] = [Math.min(...ropeHeights), Math.max(...ropeHeights)];
  const setback = 0.42;
  const pad = part(new THREE.CapsuleGeometry(0.13, highest - lowest + 0.1, 6, 20), colour, 0.35);
  pad.rotateX(Math.PI / 2).position.set(0.04, 0, (lowest + highest) / 2);
  pad.scale.x = 0.65;
  const post = part(new THREE.CapsuleGeometry(0.055, highest + 0.2, 4, 16), "#2a2e38", 0.3);
  post.rotateX(Math.PI / 2).position.set(-setback, 0, highest / 2 + 0.05);
  corner.add(pad, post);
  for (const height of ropeHeights) {
    const buckle = part(new THREE.CylinderGeometry(0.03, 0.03, setback, 10), colour, 0.45);
    buckle.rotateZ(Math.PI / 2).position.set(-setback / 2, 0, height);
    corner.add(buckle);
  }
  return corner;
}

function part(geometry: THREE.BufferGeometry, color: string, roughness: number): THREE.Mesh {
  const material = new THREE.MeshStandardMaterial({ color, roughness, transparent: true });
  return new THREE.Mesh(geometry, material);
}

function fade(group: THREE.Group, opacity: number): void {
  group.visible = opacity > 0.02;
  for (const child of group.children) {
    if (child instanceof THREE.Mesh) child.material.opacity = opacity;
  }
}
