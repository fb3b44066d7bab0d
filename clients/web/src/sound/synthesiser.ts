/** The sounds of a fight, made of oscillators and noise. */

export type Voice = "hit" | "block" | "fall" | "count" | "bell";

/** A ring bell's partials, each by its ratio to the lowest. */
const BELL = [
  { ratio: 1, share: 0.3, seconds: 2.2 },
  { ratio: 2.01, share: 0.16, seconds: 1.5 },
  { ratio: 2.74, share: 0.14, seconds: 1.1 },
  { ratio: 4.07, share: 0.07, seconds: 0.6 },
  { ratio: 5.43, share: 0.05, seconds: 0.3 },
];
const BELL_HERTZ = 830;
const ATTACK_SECONDS = 0.003;
const SILENCE = 1e-3;

export class Synthesiser {
  readonly context = new AudioContext();
  /** Keeps sounds that come together from clipping. */
  #output = new DynamicsCompressorNode(this.context, { threshold: -12 });
  #hiss = new AudioBuffer({ length: 24_000, sampleRate: 48_000 });

  constructor() {
    this.#output.connect(this.context.destination);
    this.#hiss.copyToChannel(Float32Array.from({ length: 24_000 }, () => 2 * Math.random() - 1), 0);
  }

  /** `force` is from 0 to 1, and `delay` in seconds. */
  play(voice: Voice, force: number, delay = 0): void {
    const [at, level] = [this.context.currentTime + delay, 0.15 + 0.85 * force];
    switch (voice) {
      case "hit": // The body's thump, under the slap of the leather.
        this.#tone(at, 0.9 * level, 0.14 + 0.14 * force, 190 - 50 * force, 48);
        return this.#noise(at, 0.8 * level, 0.07 + 0.05 * force, 1300 - 500 * force);
      case "block": // Glove on glove is drier and higher.
        this.#tone(at, 0.25 * level, 0.06, 320, 180);
        return this.#noise(at, 0.45 * level, 0.05, 2400);
      case "fall":
        this.#tone(at, level, 0.5, 95, 35);
        return this.#noise(at, 0.8 * level, 0.3, 220);
      case "count": // The timekeeper's knock.
        this.#tone(at, 0.3 * level, 0.08, 760, 700);
        return this.#noise(at, 0.2 * level, 0.025, 1800);
      case "bell":
        for (const { ratio, share, seconds } of BELL) {
          this.#tone(at, share * level, seconds, ratio * BELL_HERTZ);
        }
        return this.#noise(at, 0.3 * level, 0.02, 5000);
    }
  }

  /** A sine that glides from `hertz` to `last`. */
  #tone(at: number, level: number, seconds: number, hertz: number, last = hertz): void {
    const source = new OscillatorNode(this.context);
    source.frequency.setValueAtTime(hertz, at).exponentialRampToValueAtTime(last, at + seconds);
    source.connect(this.#envelope(at, level, seconds));
    source.start(at);
    source.stop(at + seconds);
  }

  /** A band of noise about `hertz`. */
  #noise(at: number, level: number, seconds: number, hertz: number): void {
    const source = new AudioBufferSourceNode(this.context, { buffer: this.#hiss });
    const band = new BiquadFilterNode(this.context, { type: "bandpass", frequency: hertz, Q: 0.7 });
    source.connect(band).connect(this.#envelope(at, level, seconds));
    source.start(at, 0, seconds);
  }

  #envelope(at: number, level: number, seconds: number): GainNode {
    const node = new GainNode(this.context, { gain: 0 });
    node.gain.setValueAtTime(0, at).linearRampToValueAtTime(level, at + ATTACK_SECONDS)
      .exponentialRampToValueAtTime(SILENCE, at + seconds);
    node.connect(this.#output);
    return node;
  }
}
