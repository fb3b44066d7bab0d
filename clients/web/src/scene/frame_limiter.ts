const SOFTWARE = /swiftshader|llvmpipe|softpipe|software|basic render/i;
const LONGEST_REST_MS = 1000;

/**
 * Without a GPU, drawing takes the processors from the page's own buttons and from the fighters.
 * There each picture must be finished, and followed by as long a rest, before the next begins.
 */
export class FrameLimiter {
  readonly software: boolean;
  #fence: WebGLSync | null = null;
  #begun = 0;
  #restedAt = 0;

  constructor(private gl: WebGL2RenderingContext) {
    const details = gl.getExtension("WEBGL_debug_renderer_info");
    this.software = SOFTWARE.test(gl.getParameter(details?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER));
  }

  isReady(): boolean {
    const [gl, now] = [this.gl, performance.now()];
    if (this.#fence) {
      if (gl.getSyncParameter(this.#fence, gl.SYNC_STATUS) === gl.UNSIGNALED) return false;
      gl.deleteSync(this.#fence);
      this.#fence = null;
      this.#restedAt = now + Math.min(now - this.#begun, LONGEST_REST_MS);
    }
    return now >= this.#restedAt;
  }

  /** Let the next picture begin at once. */
  hurry(): void {
    this.gl.deleteSync(this.#fence);
    [this.#fence, this.#restedAt] = [null, 0];
  }

  run(render: () => void): void {
    this.#begun = performance.now();
    render();
    if (this.software) this.#fence = this.gl.fenceSync(this.gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  }
}
