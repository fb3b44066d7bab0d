import * as THREE from "three";

const SHARPEST = 2;
const COARSEST = 0.75;
/** Slower than a screen that saves power, at 30 frames a second. */
const SLOW_FRAME_SECONDS = 1 / 26;
const PATIENCE_FRAMES = 45;

/** Keeps the canvas the size of its element, with fewer pixels where frames come slowly. */
export class Resolution {
  #ceiling: number;
  #slowFrames = 0;
  #size = new THREE.Vector2();

  constructor(private renderer: THREE.WebGLRenderer, software: boolean) {
    this.#ceiling = software ? 1 : SHARPEST;
  }

  /** Count a frame that came `seconds` after the one before. */
  record(seconds: number): void {
    this.#slowFrames = Math.max(0, this.#slowFrames + (seconds > SLOW_FRAME_SECONDS ? 1 : -2));
    if (this.#slowFrames < PATIENCE_FRAMES) return;
    this.#slowFrames = 0;
    this.#ceiling = Math.max(COARSEST, 0.75 * this.renderer.getPixelRatio());
  }

  /** Returns whether the canvas changed, which clears it. A `still` picture can take its time. */
  fit(still: boolean): boolean {
    const { clientWidth, clientHeight } = this.renderer.domElement;
    const ratio = Math.min(devicePixelRatio, still ? SHARPEST : this.#ceiling);
    const { x, y } = this.renderer.getSize(this.#size);
    if (x === clientWidth && y === clientHeight && ratio === this.renderer.getPixelRatio()) {
      return false;
    }
    this.renderer.setDrawingBufferSize(clientWidth, clientHeight, ratio);
    return true;
  }
}
