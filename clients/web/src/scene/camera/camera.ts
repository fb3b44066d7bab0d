import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Clip } from "../../bout/highlights.ts";
import type { Ground } from "../arena/ground.ts";
import { clearestAzimuth } from "./azimuth.ts";
import type { Subjects } from "./subjects.ts";

const FIELD_OF_VIEW = 34;
/** Metres that the picture must hold beside the outer fighters. */
const SIDE_MARGIN = 0.6;
const AIM_HEIGHT = 0.98;
/** Metres. The heights here suit a fighter of this stature, and grow with a taller one. */
const STATURE = 1.78;
/** Radians by which the camera rises over three or four fighters, and over uneven ground. */
const CROWD_LIFT = 0.14;
const TERRAIN_LIFT = 0.07;
/** Metres kept over the heads for each further row of the scoreboard. */
const HEADROOM = 0.13;
/** Time constants, in seconds, with which the camera pans and walks round the ring. */
const PAN = 0.35;
const WALK = 1.1;

/** Metres from the picture's foot to its top, and radians up and round from the side-on view. */
export interface Framing {
  height: number;
  elevation: number;
  swing: number;
  /** The seats to show, if not all. One alone is shown with its nearest opponent. */
  seats?: number[];
  /** Whether the swing is from the first of them, whoever then stands in the way. */
  fixed?: boolean;
}

/** Side-on, with seat 0 on the left. */
export const SIDE_ON: Framing = { height: 2.55, elevation: 0.13, swing: 0 };

export function closeUp(seat = 0): Framing {
  return { height: 1.9, elevation: 0.2, swing: 0, seats: [seat] };
}

/** From behind a fighter's right shoulder, so that his left is the picture's left. */
export function behind(seat: number): Framing {
  return { height: 2.55, elevation: 0.26, swing: -0.85, seats: [seat], fixed: true };
}

/** Low, close, and from a little behind whoever lands the hit. A knockdown needs the floor too. */
export function highlightFraming({ hit, knockdown }: Clip): Framing {
  const [height, swing] = [knockdown ? 2.3 : 1.45, hit.by > hit.on ? 0.4 : -0.4];
  return { height, elevation: 0.04, swing, seats: [hit.by, hit.on] };
}

/** Keeps the fighters in its framing, until someone drags the picture. */
export class FollowCamera {
  readonly lens = new THREE.PerspectiveCamera(FIELD_OF_VIEW, 1, 0.1, 200);
  readonly target: THREE.Vector3;
  framing = SIDE_ON;
  #controls: OrbitControls;
  #automatic = true;
  #placed = false;
  #shot = { azimuth: 0, elevation: 0, distance: 0 };
  /** Where it is walking to, among three or four fighters. */
  #bearing = -Math.PI / 2;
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
    this.#bearing = this.#shot.azimuth;
    this.#automatic = true;
  }

  /** Go straight to the next shot, as for a new bout. */
  cut(): void {
    [this.#automatic, this.#placed] = [true, false];
  }

  /** Returns whether the camera has moved enough to show. */
  update(subjects: Subjects, ground: Ground, seconds: number): boolean {
    this.lens.aspect = Math.max(1, this.canvas.clientWidth) / Math.max(1, this.canvas.clientHeight);
    // A phone held upright gets a wider lens, not a seat at the back of the stands.
    this.lens.fov = FIELD_OF_VIEW / Math.sqrt(Math.min(1, this.lens.aspect));
    this.lens.updateProjectionMatrix();
    const shown = subjects.pick(this.framing.seats);
    const share = (constant: number) => this.#placed ? 1 - Math.exp(-seconds / constant) : 1;

    const aim = new THREE.Vector3();
    const floors = shown.map(({ position }) => ground.under(position).height);
    let sag = 0;
    shown.forEach(({ position, hips }, index) => {
      aim.addScaledVector(position.clone().setZ(floors[index]!), 1 / shown.length);
      sag += (0.82 * hips - (position.z - floors[index]!)) / shown.length;
    });
    const scale = Math.max(0.3, ...shown.map(({ stature }) => stature / STATURE));
    const headroom = HEADROOM * (subjects.rows - 1);
    const rise = Math.max(...floors) - Math.min(...floors);
    const wanted = this.#frame(subjects, ground, aim, scale, rise + headroom);
    // The aim rises to the heads as the camera closes in, and sinks when a fighter is down.
    const distance = this.#automatic ? wanted.distance : this.#controls.getDistance();
    const close = 1 - THREE.MathUtils.smoothstep(distance / scale, 1.5, 4);
    const height = scale * (AIM_HEIGHT + 0.45 * close) + headroom / 2 - 0.6 * Math.max(0, sag);
    aim.z = shown.length > 0 ? aim.z + height : ground.under(aim).height + 0.3;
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
    this.#placed = shown.length > 0;
    this.#controls.update();
    if (this.lens.position.distanceTo(this.#drawnFrom) < 1e-3) return false;
    this.#drawnFrom.copy(this.lens.position);
    return true;
  }

  /** `extra` is the metres of height that the picture needs beyond its framing's. */
  #frame(subjects: Subjects, ground: Ground, aim: THREE.Vector3, scale: number, extra: number) {
    const { height, swing, seats, fixed } = this.framing;
    const shown = subjects.pick(seats);
    if (!fixed) shown.sort((one, other) => one.seat - other.seat);
    const places = shown.map(({ position }) => position);
    const [first, second] = places;
    if (!first) return { azimuth: -2, elevation: 0.27, distance: 9 };
    const everyone = subjects.pick().map(({ position }) => position);
    const crowd = everyone.length > 2;

    const { x, y } = second?.clone().sub(first) ?? { x: 1, y: 0 };
    const sideOn = Math.atan2(y, x) - Math.PI / 2 + swing;
    const from = this.#placed ? this.#bearing : seats ? sideOn : -Math.PI / 2;
    const azimuth = this.#bearing = crowd && !fixed
      ? clearestAzimuth(places, everyone, from)
      : sideOn;

    const lift = (crowd ? CROWD_LIFT : 0) + (ground.bounds.isEmpty() ? 0 : TERRAIN_LIFT);
    const horizons = places.map((place) => ground.horizon(place, azimuth));
    const elevation = Math.max(this.framing.elevation + lift, ...horizons);

    // Whoever stands nearer than the middle looks larger, and needs the camera further back.
    const slope = Math.tan(THREE.MathUtils.degToRad(this.lens.fov / 2));
    const distances = places.map((place) => {
      const { x, y } = place.clone().sub(aim).applyAxisAngle(this.lens.up, -azimuth);
      const aside = crowd ? Math.abs(y) : Math.hypot(x, y);
      const half = Math.max(
        (scale * height + extra) / 2,
        (aside + scale * SIDE_MARGIN) / this.lens.aspect,
      );
      return half / slope + (crowd ? 1.5 * Math.max(0, x) : 0);
    });
    return { azimuth, elevation, distance: Math.max(...distances) };
  }
}
