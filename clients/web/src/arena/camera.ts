import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Clip } from "../reel.ts";

const FIELD_OF_VIEW = 34;
/** Metres that the picture must hold beside the outer fighters. */
const ELBOW_ROOM = 0.6;
const AIM_HEIGHT = 0.98;
/** Time constants, in seconds, with which the camera pans and walks round the ring. */
const PAN = 0.35;
const WALK = 1.1;

/** Metres from the picture's foot to its top, and radians up and round from the side-on view. */
export interface Framing {
  height: number;
  elevation: number;
  swing: number;
}

/** Side-on, with seat 0 on the left. */
export const RINGSIDE: Framing = { height: 2.55, elevation: 0.13, swing: 0 };
export const CLOSE_UP: Framing = { height: 1.9, elevation: 0.2, swing: 0 };

/** From behind a fighter's right shoulder, so that his left is the picture's left. */
export function behind(seat: number): Framing {
  return { height: 2.55, elevation: 0.26, swing: seat * Math.PI - 0.85 };
}

/** Low, close, and from a little behind whoever lands the hit. A knockdown needs the floor too. */
export function highlight({ hit, knockdown }: Clip): Framing {
  return { height: knockdown ? 2.3 : 1.45, elevation: 0.04, swing: hit.by % 2 ? 0.4 : -0.4 };
}

/** Keeps the fighters in its framing, until someone drags the picture. */
export class FollowCamera {
  readonly lens = new THREE.PerspectiveCamera(FIELD_OF_VIEW, 1, 0.1, 200);
  readonly target: THREE.Vector3;
  framing = RINGSIDE;
  #controls: OrbitControls;
  #automatic = true;
  #placed = false;
  #shot = { azimuth: 0, elevation: 0, distance: 0 };
  #drawnFrom = new THREE.Vector3();

  constructor(private canvas: HTMLCanvasElement) {
    this.#controls = new OrbitControls(this.lens, canvas);
    this.target = this.#controls.target;
    this.#controls.enablePan = false;
    this.#controls.minDistance = 1.2;
    this.#controls.maxDistance = 16;
    this.#controls.maxPolarAngle = 0.53 * Math.PI;
    this.#controls.addEventListener("start", () => this.#automatic = false);
    canvas.addEventListener("dblclick", () => this.resume());
  }

  /** Take the camera back from the user, starting from where they left it. */
  resume(): void {
    const { x, y, z } = this.lens.position.clone().sub(this.target);
    const distance = Math.hypot(x, y, z);
    this.#shot = { azimuth: Math.atan2(y, x), elevation: Math.asin(z / distance), distance };
    this.#automatic = true;
  }

  /** Go straight to the next shot, as for a new bout. */
  cut(): void {
    [this.#automatic, this.#placed] = [true, false];
  }

  /** Returns whether the camera has moved enough to show. */
  update(fighters: THREE.Vector3[], seconds: number): boolean {
    this.lens.aspect = Math.max(1, this.canvas.clientWidth) / Math.max(1, this.canvas.clientHeight);
    // A phone held upright gets a wider lens, not a seat at the back of the hall.
    this.lens.fov = FIELD_OF_VIEW / Math.sqrt(Math.min(1, this.lens.aspect));
    this.lens.updateProjectionMatrix();
    const sound = fighters.filter((position) => position.length() < 100);
    const share = (constant: number) => this.#placed ? 1 - Math.exp(-seconds / constant) : 1;

    const aim = new THREE.Vector3();
    for (const position of sound) aim.addScaledVector(position, 1 / sound.length);
    const wanted = this.#frame(sound, aim);
    // The aim rises to the heads as the camera closes in, and sinks when a fighter is down.
    const distance = this.#automatic ? wanted.distance : this.#controls.getDistance();
    const closeUp = 1 - THREE.MathUtils.smoothstep(distance, 1.5, 4);
    const height = AIM_HEIGHT + 0.45 * closeUp + 0.6 * Math.min(0, aim.z - 0.8);
    aim.z = sound.length > 0 ? height : 0.3;
    const pan = aim.clone().sub(this.target).multiplyScalar(share(PAN));
    this.target.add(pan);
    this.lens.position.add(pan);

    if (this.#automatic) {
      const shot = this.#shot;
      const turn = wanted.azimuth - shot.azimuth;
      shot.azimuth += Math.atan2(Math.sin(turn), Math.cos(turn)) * share(WALK);
      shot.elevation += (wanted.elevation - shot.elevation) * share(2 * PAN);
      shot.distance += (wanted.distance - shot.distance) * share(2 * PAN);
      this.lens.position.set(Math.cos(shot.azimuth), Math.sin(shot.azimuth), 0)
        .multiplyScalar(Math.cos(shot.elevation)).setZ(Math.sin(shot.elevation))
        .multiplyScalar(shot.distance).add(this.target);
    }
    this.#placed = sound.length > 0;
    this.#controls.update();
    if (this.lens.position.distanceTo(this.#drawnFrom) < 1e-3) return false;
    this.#drawnFrom.copy(this.lens.position);
    return true;
  }

  #frame(fighters: THREE.Vector3[], aim: THREE.Vector3) {
    const [first, second] = fighters;
    if (!first || !second) return { azimuth: -2, elevation: 0.27, distance: 9 };
    const spread = Math.max(...fighters.map(({ x, y }) => Math.hypot(x - aim.x, y - aim.y)));
    const { height, elevation, swing } = this.framing;
    const half = Math.max(height / 2, (spread + ELBOW_ROOM) / this.lens.aspect);
    return {
      azimuth: Math.atan2(second.y - first.y, second.x - first.x) - Math.PI / 2 + swing,
      elevation,
      distance: half / Math.tan(THREE.MathUtils.degToRad(this.lens.fov / 2)),
    };
  }
}
