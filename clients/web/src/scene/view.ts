import * as THREE from "three";
import type { Playhead } from "../bout/playhead.ts";
import type { Setup, Vector } from "../bout/records.ts";
import { Ground, isGround } from "./arena/ground.ts";
import { buildLights } from "./arena/lights.ts";
import { isRingPart, measureRing, Ring } from "./arena/ring.ts";
import { buildStands, HAZE } from "./arena/stands.ts";
import { FollowCamera } from "./camera/camera.ts";
import { Subjects } from "./camera/subjects.ts";
import { Flashes } from "./effects/flashes.ts";
import { RolloutPaths } from "./effects/rollout_paths.ts";
import { Streaks } from "./effects/streaks.ts";
import { LinkTree } from "./fighters/link_tree.ts";
import { FrameLimiter } from "./frame_limiter.ts";
import { Resolution } from "./resolution.ts";

// MuJoCo's z is up. Everything made from here on takes it from this.
THREE.Object3D.DEFAULT_UP.set(0, 0, 1);

/** A picture counts as still once nothing in it has changed for this many seconds. */
const STILL_SECONDS = 0.5;

/** The 3D picture. */
export class SceneView {
  readonly camera: FollowCamera;
  readonly rolloutPaths = new RolloutPaths();
  #renderer: THREE.WebGLRenderer;
  #resolution: Resolution;
  #limiter: FrameLimiter;
  #scene = new THREE.Scene();
  #flashes = new Flashes();
  #surroundings = new THREE.Group();
  #ground = new Ground([]);
  #ring?: Ring;
  #links?: LinkTree;
  #streaks?: Streaks;
  /** What the picture should hold, and for how many seconds it has. */
  #content = "";
  #unchanged = 0;
  /** Whether that has yet to be drawn. */
  #stale = true;

  constructor(canvas: HTMLCanvasElement) {
    this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.#renderer.shadowMap.enabled = true;
    this.#renderer.toneMapping = THREE.ACESFilmicToneMapping;
    this.#limiter = new FrameLimiter(this.#renderer.getContext() as WebGL2RenderingContext);
    this.#resolution = new Resolution(this.#renderer, this.#limiter.software);
    this.camera = new FollowCamera(canvas);
    this.#scene.background = new THREE.Color(HAZE);
    this.#scene.add(this.#surroundings, this.#flashes.root, this.rolloutPaths.root);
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
      discard(this.#surroundings);
      [this.#ring, this.#ground] = [new Ring(plan, ground), ground];
      this.#surroundings = new THREE.Group();
      const lights = buildLights(plan.half, this.#limiter.software);
      lights.position.z = ground.under({ x: 0, y: 0 }).height;
      const stands = buildStands(Math.max(plan.half, plan.edge - 1));
      this.#surroundings.add(this.#ring.root, stands, lights);
      this.#scene.add(this.#surroundings);
      this.#scene.fog = new THREE.Fog(HAZE, 2 * plan.half + 5, 2 * plan.half + 26);
    }
    if (this.#links) discard(this.#links.root);
    this.#links = setup && new LinkTree(setup, (shape) => !isRingPart(shape) && !isGround(shape));
    this.#streaks = this.#links && new Streaks(this.#links);
    if (this.#links && this.#streaks) this.#scene.add(this.#links.root.add(this.#streaks.root));
    // Now, rather than with a stutter at the first pose and the first hit.
    this.#renderer.compile(this.#scene, this.camera.lens);
    this.#links?.pose(undefined);
    this.#stale = true;
  }

  /** The same picture is not drawn twice. */
  draw(playhead: Playhead | undefined, seconds: number): void {
    const { camera } = this;
    const moment = playhead?.buffer.at(playhead.time);
    // The scoreboard should not stand over an empty ring.
    if (moment && this.#links?.root.visible === false) this.#limiter.hurry();
    this.#links?.pose(moment);
    // Gliding up to a picture that stands still takes many frames, too many without a GPU.
    const halted = !playhead?.playing || playhead.atEnd;
    const glide = this.#limiter.software && halted ? Infinity : seconds;
    const subjects = new Subjects(moment && this.#links ? this.#links.fighters : [], playhead);
    const moved = camera.update(subjects, this.#ground, glide);
    const content = `${moment && playhead?.time} ${playhead?.atEnd} ${this.rolloutPaths.edition}`;
    const changed = moved || content !== this.#content;
    [this.#content, this.#unchanged] = [content, changed ? 0 : this.#unchanged + seconds];
    this.#stale ||= changed;
    if (!this.#limiter.isReady()) return;
    if (!this.#resolution.fit(this.#unchanged > STILL_SECONDS) && !this.#stale) return;
    this.#stale = false;
    if (changed && !this.#limiter.software) this.#resolution.record(seconds);
    this.#flashes.draw(playhead);
    this.#streaks?.draw(playhead, camera.lens.position);
    this.#links?.shade(this.#ground);
    this.#ring?.clearView(camera.lens.position, camera.target);
    this.#limiter.run(() => this.#renderer.render(this.#scene, camera.lens));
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
