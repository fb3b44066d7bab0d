import * as THREE from "three";
import type { Plan } from "../notebook.ts";
import type { Playhead } from "../playhead.ts";
import type { Setup, Vector } from "../records.ts";
import { FollowCamera } from "./camera.ts";
import { Flashes } from "./flashes.ts";
import { buildHall, HAZE } from "./hall.ts";
import { buildLights } from "./lights.ts";
import { Resolution } from "./resolution.ts";
import { Rig } from "./rig.ts";
import { isRingPart, measureRing, Ring } from "./ring.ts";
import { Trails } from "./trails.ts";

// MuJoCo's z is up. Everything made from here on takes it from this.
THREE.Object3D.DEFAULT_UP.set(0, 0, 1);

/** The 3D picture. */
export class Arena {
  readonly camera: FollowCamera;
  #renderer: THREE.WebGLRenderer;
  #resolution: Resolution;
  #scene = new THREE.Scene();
  #flashes = new Flashes();
  #trails = new Trails();
  #venue = new THREE.Group();
  #ring?: Ring;
  #rig?: Rig;
  /** The instant in the latest picture. A still picture is not drawn twice. */
  #drawn?: string;

  constructor(canvas: HTMLCanvasElement) {
    this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.#renderer.shadowMap.enabled = true;
    this.#renderer.toneMapping = THREE.ACESFilmicToneMapping;
    this.#resolution = new Resolution(this.#renderer);
    this.camera = new FollowCamera(canvas);
    this.#scene.background = new THREE.Color(HAZE);
    this.#scene.add(this.#venue, this.#flashes.root, this.#trails.root);
    canvas.addEventListener("webglcontextrestored", () => this.#drawn = undefined);
    this.stage(undefined);
  }

  /** Set up a bout's ring and fighters, or an empty ring. */
  stage(setup: Setup | undefined): void {
    const plan = setup ? measureRing(setup.stage) : this.#ring?.plan ?? measureRing([]);
    if (JSON.stringify(plan) !== JSON.stringify(this.#ring?.plan)) {
      discard(this.#venue);
      this.#ring = new Ring(plan);
      this.#venue = new THREE.Group();
      this.#venue.add(this.#ring.root, buildHall(plan.half), buildLights(plan.half));
      this.#scene.add(this.#venue);
      this.#scene.fog = new THREE.Fog(HAZE, 2 * plan.half + 5, 2 * plan.half + 26);
    }
    if (this.#rig) discard(this.#rig.root);
    this.#rig = setup && new Rig(setup, (shape) => !isRingPart(shape));
    if (this.#rig) this.#scene.add(this.#rig.root);
    // Now, rather than with a stutter at the first pose and the first hit.
    this.#renderer.compile(this.#scene, this.camera.lens);
    this.#drawn = undefined;
  }

  /** `plan` is drawn as hand paths. */
  draw(playhead: Playhead | undefined, plan: Plan | undefined, seconds: number): void {
    const moment = playhead?.tape.at(playhead.time);
    this.#rig?.pose(moment);
    const resized = this.#resolution.fit();
    const moved = this.camera.update(moment && this.#rig ? this.#rig.fighters : [], seconds);
    const replanned = this.#trails.show(plan);
    const instant = moment ? `${playhead?.time} ${playhead?.atEnd}` : "";
    if (!resized && !moved && !replanned && instant === this.#drawn) return;
    this.#drawn = instant;
    this.#resolution.record(seconds);
    this.#flashes.draw(playhead);
    this.#ring?.clearView(this.camera.lens.position, this.camera.target);
    this.#renderer.render(this.#scene, this.camera.lens);
  }

  /** Where a link, or the end of a path, is drawn, in the world. */
  locate(link: string): Vector | undefined {
    return this.#scene.getObjectByName(link)?.getWorldPosition(new THREE.Vector3()).toArray();
  }
}

/** Graphics memory is not collected, and a page may show bouts all day. */
function discard(root: THREE.Object3D): void {
  root.removeFromParent();
  root.traverse((object) => {
    if (object instanceof THREE.Light || object instanceof THREE.InstancedMesh) object.dispose();
    if (!(object instanceof THREE.Mesh || object instanceof THREE.Points)) return;
    object.geometry.dispose();
    for (const material of [object.material].flat()) {
      material.map?.dispose();
      material.dispose();
    }
  });
}
