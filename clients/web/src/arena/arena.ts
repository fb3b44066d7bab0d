import * as THREE from "three";
import type { Playhead } from "../playhead.ts";
import type { Setup, Vector } from "../records.ts";
import { FollowCamera } from "./camera.ts";
import { Cast } from "./cast.ts";
import { Flashes } from "./flashes.ts";
import { Ground, isGround } from "./ground.ts";
import { buildHall, HAZE } from "./hall.ts";
import { buildLights } from "./lights.ts";
import { Resolution } from "./resolution.ts";
import { Rig } from "./rig.ts";
import { isRingPart, measureRing, Ring } from "./ring.ts";
import { Streaks } from "./streaks.ts";
import { Throttle } from "./throttle.ts";
import { Trails } from "./trails.ts";

// MuJoCo's z is up. Everything made from here on takes it from this.
THREE.Object3D.DEFAULT_UP.set(0, 0, 1);

/** A picture counts as still once nothing in it has changed for this many seconds. */
const STILL_SECONDS = 0.5;

/** The 3D picture. */
export class Arena {
  readonly camera: FollowCamera;
  readonly trails = new Trails();
  #renderer: THREE.WebGLRenderer;
  #resolution: Resolution;
  #throttle: Throttle;
  #scene = new THREE.Scene();
  #flashes = new Flashes();
  #venue = new THREE.Group();
  #ground = new Ground([]);
  #ring?: Ring;
  #rig?: Rig;
  #streaks?: Streaks;
  /** What the picture should hold, and for how many seconds it has. */
  #subject = "";
  #unchanged = 0;
  /** Whether that has yet to be drawn. */
  #stale = true;

  constructor(canvas: HTMLCanvasElement) {
    this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.#renderer.shadowMap.enabled = true;
    this.#renderer.toneMapping = THREE.ACESFilmicToneMapping;
    this.#throttle = new Throttle(this.#renderer.getContext() as WebGL2RenderingContext);
    this.#resolution = new Resolution(this.#renderer, this.#throttle.software);
    this.camera = new FollowCamera(canvas);
    this.#scene.background = new THREE.Color(HAZE);
    this.#scene.add(this.#venue, this.#flashes.root, this.trails.root);
    canvas.addEventListener("webglcontextrestored", () => this.#stale = true);
    this.stage(undefined);
  }

  /** Whether the picture stands still, and has been drawn as it is. */
  get settled(): boolean {
    return this.#unchanged > 0 && !this.#stale;
  }

  /** Set up a bout's ring and fighters, or an empty ring. */
  stage(setup: Setup | undefined): void {
    const ground = setup ? new Ground(setup.stage) : this.#ground;
    const plan = setup || !this.#ring ? measureRing(setup?.stage ?? [], ground) : this.#ring.plan;
    const layout = JSON.stringify([plan, ground.shapes]);
    if (layout !== JSON.stringify([this.#ring?.plan, this.#ground.shapes])) {
      discard(this.#venue);
      [this.#ring, this.#ground] = [new Ring(plan, ground), ground];
      this.#venue = new THREE.Group();
      const lights = buildLights(plan.half, this.#throttle.software);
      lights.position.z = ground.under({ x: 0, y: 0 }).height;
      this.#venue.add(this.#ring.root, buildHall(Math.max(plan.half, plan.edge - 1)), lights);
      this.#scene.add(this.#venue);
      this.#scene.fog = new THREE.Fog(HAZE, 2 * plan.half + 5, 2 * plan.half + 26);
    }
    if (this.#rig) discard(this.#rig.root);
    this.#rig = setup && new Rig(setup, (shape) => !isRingPart(shape) && !isGround(shape));
    this.#streaks = this.#rig && new Streaks(this.#rig);
    if (this.#rig && this.#streaks) this.#scene.add(this.#rig.root.add(this.#streaks.root));
    // Now, rather than with a stutter at the first pose and the first hit.
    this.#renderer.compile(this.#scene, this.camera.lens);
    this.#rig?.pose(undefined);
    this.#stale = true;
  }

  /** The same picture is not drawn twice. */
  draw(playhead: Playhead | undefined, seconds: number): void {
    const { camera } = this;
    const moment = playhead?.tape.at(playhead.time);
    // The scoreboard should not stand over an empty ring.
    if (moment && this.#rig?.root.visible === false) this.#throttle.hurry();
    this.#rig?.pose(moment);
    // Gliding up to a picture that stands still takes many frames, too many without a GPU.
    const halted = !playhead?.playing || playhead.atEnd;
    const glide = this.#throttle.software && halted ? Infinity : seconds;
    const cast = new Cast(moment && this.#rig ? this.#rig.fighters : [], playhead);
    const moved = camera.update(cast, this.#ground, glide);
    const subject = `${moment && playhead?.time} ${playhead?.atEnd} ${this.trails.edition}`;
    const changed = moved || subject !== this.#subject;
    [this.#subject, this.#unchanged] = [subject, changed ? 0 : this.#unchanged + seconds];
    this.#stale ||= changed;
    if (!this.#throttle.isReady()) return;
    if (!this.#resolution.fit(this.#unchanged > STILL_SECONDS) && !this.#stale) return;
    this.#stale = false;
    if (changed && !this.#throttle.software) this.#resolution.record(seconds);
    this.#flashes.draw(playhead);
    this.#streaks?.draw(playhead, camera.lens.position);
    this.#rig?.shade(this.#ground);
    this.#ring?.clearView(camera.lens.position, camera.target);
    this.#throttle.run(() => this.#renderer.render(this.#scene, camera.lens));
  }

  /** Where a link, or the end of a path, is drawn, in the world. */
  locate(link: string): Vector | undefined {
    return this.#scene.getObjectByName(link)?.getWorldPosition(new THREE.Vector3()).toArray();
  }

  /** The same in the picture, whose sides are at -1 and 1. */
  project(link: string): [right: number, up: number] | undefined {
    const place = this.locate(link);
    const seen = place && new THREE.Vector3(...place).project(this.camera.lens);
    return seen && [seen.x, seen.y];
  }
}

/** Graphics memory is not collected, and a page may show bouts all day. */
function discard(root: THREE.Object3D): void {
  root.removeFromParent();
  root.traverse((object) => {
    if (object instanceof THREE.Light || object instanceof THREE.InstancedMesh) object.dispose();
    const drawn = object instanceof THREE.Mesh || object instanceof THREE.Points ||
      object instanceof THREE.Line;
    if (!drawn) return;
    object.geometry.dispose();
    for (const material of [object.material].flat()) {
      material.map?.dispose();
      material.dispose();
    }
  });
}
