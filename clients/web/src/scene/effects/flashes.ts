import * as THREE from "three";
import type { Playhead } from "../../bout/playhead.ts";
import { type Blow, force } from "../../bout/records.ts";
import { burstTexture, glowTexture, rippleTexture } from "../textures.ts";

const LIFE_SECONDS = 0.3;
const MOST_AT_ONCE = 6;

/** Each layer's colour, and its width in metres at birth and death for the heaviest blow. */
type Layer = [color: string, born: number, dies: number, opacity: number];
const LOOKS: Record<"hit" | "block", [glow: Layer, burst: Layer, ripple: Layer]> = {
  hit: [["#ffd9a0", 0.42, 0.2, 0.9], ["#ffc040", 0.45, 1.05, 1], ["#ff8a3c", 0.1, 0.6, 0.4]],
  block: [["#8fc6ff", 0.3, 0.15, 0.7], ["#8fc6ff", 0, 0, 0], ["#9fd4ff", 0.16, 0.55, 0.9]],
};

/** Bursts where blows land. They depend on the bout's time alone, so they scrub and slow down. */
export class Flashes {
  readonly root = new THREE.Group();
  #slots: THREE.Sprite[][];

  constructor() {
    const maps = [glowTexture(), burstTexture(), rippleTexture()];
    const shared = { blending: THREE.AdditiveBlending, depthTest: false, toneMapped: false };
    this.#slots = Array.from(
      { length: MOST_AT_ONCE },
      () => maps.map((map) => new THREE.Sprite(new THREE.SpriteMaterial({ map, ...shared }))),
    );
    this.root.add(...this.#slots.flat());
    this.root.renderOrder = 1;
  }

  draw(playhead: Playhead | undefined): void {
    // Time stops at the end of a bout, and a flash would hang there for good.
    const recent = playhead && !playhead.atEnd
      ? playhead.buffer.recent(playhead.time, LIFE_SECONDS)
      : [];
    const blows = recent.filter((event) => event.kind === "hit" || event.kind === "block");
    this.#slots.forEach((sprites, slot) => {
      const blow = blows.at(-1 - slot);
      sprites.forEach((sprite, layer) => {
        sprite.visible = blow !== undefined;
        if (blow && playhead) shape(sprite, blow, LOOKS[blow.kind][layer]!, playhead.time);
      });
    });
  }
}

function shape(sprite: THREE.Sprite, blow: Blow, layer: Layer, time: number): void {
  const [color, born, dies, opacity] = layer;
  const left = 1 - Math.max(0, time - blow.time) / LIFE_SECONDS;
  sprite.position.fromArray(blow.position);
  sprite.scale.setScalar(THREE.MathUtils.lerp(dies, born, left ** 3) * (0.25 + 0.75 * force(blow)));
  sprite.material.color.set(color);
  sprite.material.opacity = opacity * left ** 1.5;
  sprite.material.rotation = 40 * blow.time;
}
