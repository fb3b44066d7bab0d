import { type Count, findCounts, isCounting } from "./counts.ts";
import { InspectorNotes } from "./inspector_notes.ts";
import { Lineup } from "./lineup.ts";
import {
  type BoutEvent,
  CAPTION_SECONDS,
  EPSILON,
  type Hit,
  indexAt,
  type Pose,
  type Setup,
} from "./records.ts";

export type Frame = Omit<Pose, "qpos"> & { qpos: Float32Array };

/** An instant of a bout: `blend` of the way from one frame to the next. */
export interface Moment {
  from: Frame;
  to: Frame;
  blend: number;
}

/** Poses further apart than this many seconds say nothing of the motion between them. */
const LONGEST_BLEND = 0.25;

/** All that has arrived of one bout, live or recorded. */
export class BoutBuffer {
  readonly events: BoutEvent[] = [];
  readonly notes = new InspectorNotes();
  readonly lineup: Lineup;
  /** Whether all of it has arrived. */
  complete = false;
  /** Why the bout ended with no verdict, if it did. */
  stoppage?: string;
  #frames: Frame[] = [];

  constructor(readonly setup: Setup, readonly bout = "") {
    this.lineup = new Lineup(setup.scene.seats);
  }

  get names(): string[] {
    return this.setup.scene.seats.map((seat) => seat.strategy);
  }

  /** As in "ann & bob v cy". */
  get title(): string {
    return this.lineup.title(this.names);
  }

  get frames(): readonly Frame[] {
    return this.#frames;
  }

  /** In order of time. The referee may call one after another that landed later. */
  get hits(): Hit[] {
    const hits = this.events.filter((event) => event.kind === "hit");
    return hits.sort((one, other) => one.time - other.time);
  }

  get counts(): Count[] {
    return findCounts(this.events);
  }

  get empty(): boolean {
    return this.#frames.length === 0;
  }

  get start(): number {
    return this.#frames[0]?.time ?? 0;
  }

  get end(): number {
    return this.#frames.at(-1)?.time ?? 0;
  }

  /** Whether more poses are on their way at the pace of the bout. */
  get live(): boolean {
    return this.setup.live && !this.complete;
  }

  addPoses(poses: Pose[]): void {
    for (const pose of poses) {
      if (!Number.isFinite(pose.time) || (!this.empty && pose.time <= this.end)) continue;
      // The copy aligns the floats, and lets go of the message around them.
      this.#frames.push({ ...pose, qpos: new Float32Array(pose.qpos.slice().buffer) });
    }
  }

  /** The events of the `seconds` up to `time`, oldest first. */
  recent(time: number, seconds: number): BoutEvent[] {
    return this.events.filter((event) =>
      event.time <= time + EPSILON && event.time > time - seconds
    );
  }

  /** The hits whose captions show at `time`, oldest first. */
  captioned(time: number): Hit[] {
    return this.hits.filter((hit) =>
      hit.time <= time + EPSILON && time < hit.time + CAPTION_SECONDS
    );
  }

  /** The counts that are going on at `time`. */
  countsAt(time: number): Count[] {
    return this.counts.filter((count) => isCounting(count, time));
  }

  /** The latest count over `seat` that had begun by `time`. */
  latestCount(seat: number, time: number): Count | undefined {
    return this.counts.findLast((count) => count.seat === seat && count.from <= time);
  }

  /** The seats that are out at `time`: stopped for good, or off the platform for this round. */
  outs(time: number): Set<number> {
    const [stopped, off] = [new Set<number>(), new Set<number>()];
    for (const event of this.recent(time, Infinity)) {
      if (event.kind === "out") stopped.add(event.seat);
      else if (event.kind === "fall" && event.off) off.add(event.seat);
      else if (event.kind === "restart" && event.cause === "round") off.clear();
    }
    return new Set([...stopped, ...off]);
  }

  at(time: number): Moment | undefined {
    const index = Math.max(0, indexAt(this.#frames, time));
    const [from, to] = [this.#frames[index], this.#frames[index + 1]];
    if (!from) return undefined;
    if (!to || this.#jumps(from, to)) return { from, to: from, blend: 0 };
    return { from, to, blend: Math.max(0, (time - from.time) / (to.time - from.time)) };
  }

  #jumps(from: Frame, to: Frame): boolean {
    const gap = to.time - from.time;
    return gap > LONGEST_BLEND ||
      this.recent(to.time, gap + EPSILON).some((event) => event.kind === "restart");
  }
}
