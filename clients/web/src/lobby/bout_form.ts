import { encode } from "@msgpack/msgpack";
import { Lineup } from "../bout/lineup.ts";
import { element, refill, setText } from "../overlay/dom.ts";
import { go } from "../route.ts";
import type { Rules } from "../server/protocol.ts";
import type { Session } from "../server/session.ts";
import { keepKey } from "../server/tokens.ts";
import { CornerPicker } from "./corner_picker.ts";
import { readFile } from "./dropped_files.ts";
import { RulesForm } from "./rules_form.ts";

/** Bytes that a request takes besides its seats. */
const ENVELOPE = 150;
const FEWEST_SEATS = 2;
/** Seconds for which a bout waits for someone who was invited: a day. */
const PATIENCE = 86_400;
/** By the number of seats, the team sizes on offer besides a free-for-all. */
const TEAMS: Record<number, string[]> = { 3: ["2v1", "1v2"], 4: ["2v2", "3v1", "1v3", "2v1v1"] };

/** The form that starts a bout between built-in strategies or dropped files. */
export class BoutForm {
  #form = element("bout-form", HTMLFormElement);
  #fight = element("fight", HTMLButtonElement);
  #seconds = element("seconds", HTMLInputElement);
  #seed = element("seed", HTMLInputElement);
  #rules = new RulesForm();
  #arena = element("arena", HTMLSelectElement);
  #teams = element("teams", HTMLSelectElement);
  #adder = element("add-seat");
  #corners: CornerPicker[] = [];

  constructor(private session: Session) {
    while (this.#corners.length < FEWEST_SEATS) this.#add();
    this.#adder.onclick = () => {
      this.#add();
      this.update();
    };
    this.#teams.onchange = () => this.update();
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#attempt(() => this.#create());
    };
    // The whole lobby takes files, since the browser would open any that missed.
    const lobby = element("lobby");
    lobby.ondragover = (event) => {
      event.preventDefault();
      this.#highlight(this.#seatUnder(event));
    };
    lobby.ondragleave = () => this.#highlight(undefined);
    lobby.ondrop = (event) => {
      event.preventDefault();
      this.#highlight(undefined);
      this.#take([...event.dataTransfer?.files ?? []], this.#seatUnder(event));
    };
  }

  update(): void {
    const { hello, mayCreate } = this.session;
    this.#form.hidden = !mayCreate;
    if (!hello) return;
    this.#seconds.max = String(hello.limits.bout_seconds);
    const count = this.#corners.length;
    this.#adder.hidden = count >= hello.limits.seats;
    this.#teams.disabled = count === FEWEST_SEATS;
    refill(this.#arena, hello.arenas, () => hello.arenas.map((name) => new Option(name, name)));
    refill(this.#teams, count, () => [
      new Option(count === FEWEST_SEATS ? "one on one" : "free-for-all", ""),
      ...(TEAMS[count] ?? []).map((sizes) => new Option(sizes.replaceAll("v", " v "), sizes)),
    ]);
    this.#rules.offer(hello.rules, hello.rule_notes);
    const lineup = this.#lineup;
    this.#corners.forEach((corner, seat) => {
      corner.label(lineup.corner(seat), lineup.team(seat), count > FEWEST_SEATS);
      corner.offer(hello);
    });
  }

  #add(): void {
    const corner = new CornerPicker(this.#corners.length, {
      onFiles: (picker, files) => this.#take(files, this.#corners.indexOf(picker)),
      onRole: (picker) => this.#sitOnlyAt(picker),
      onRemove: (picker) => this.#remove(picker),
    });
    this.#corners.push(corner);
    element("picks").append(corner.root);
  }

  #remove(picker: CornerPicker): void {
    this.#corners = this.#corners.filter((corner) => corner !== picker);
    picker.root.remove();
    this.update();
  }

  get #lineup(): Lineup {
    return Lineup.of(this.#teams.value, this.#corners.length);
  }

  get #mostBytes(): number {
    return this.session.hello?.limits.upload_bytes ?? 0;
  }

  #seatUnder({ target }: Event): number {
    return Math.max(0, this.#corners.findIndex(({ root }) => root.contains(target as Node)));
  }

  #highlight(seat: number | undefined): void {
    this.#corners.forEach(({ root }, at) => root.classList.toggle("target", at === seat));
  }

  /** Several strategies at once fill as many corners. */
  #take(files: File[], seat: number): void {
    this.#attempt(async () => {
      const dropped = await Promise.all(files.map((file) => readFile(file, this.#mostBytes)));
      const corners = [...this.#corners.slice(seat), ...this.#corners.slice(0, seat)];
      const strategies = corners[0]!.take(dropped);
      strategies.slice(0, corners.length).forEach((name, index) => {
        if (index > 0) corners[index]!.take(dropped);
        corners[index]!.choose(name);
      });
      const [unused] = strategies.length ? [] : corners[0]!.unused(dropped);
      if (unused) {
        throw new Error(
          `${unused} is kept for this corner, but is not what fights there. ` +
            "Drop or pick the strategy that names it.",
        );
      }
    });
  }

  #sitOnlyAt(picker: CornerPicker): void {
    if (!picker.mine) return;
    for (const corner of this.#corners) if (corner !== picker && corner.mine) corner.vacate();
  }

  async #create(): Promise<void> {
    const seats = this.#corners.map(({ source, role, isPuppet }, seat) => ({
      strategy: source,
      remote: role !== "alone",
      name: isPuppet ? this.#boxerName(seat) : undefined,
    }));
    if (encode(seats).length + ENVELOPE > this.#mostBytes) {
      const limit = Math.floor(this.#mostBytes / 1024);
      throw new Error(`Together, the files are larger than the limit of ${limit} KB.`);
    }
    const mine = this.#corners.findIndex((corner) => corner.mine);
    const guests = this.#corners.map(({ role }) => role === "invite");
    const files = seats.flatMap(({ strategy }) =>
      typeof strategy === "string" ? [] : Object.keys(strategy.files)
    );
    if (files.length) {
      const capture = files.some((name) => /\.bvh$/i.test(name));
      setText(this.#fight, capture ? "Fitting clips, for up to a minute…" : "Checking your files…");
    }
    const { bout, tokens } = await this.session.ask("create", {
      seats,
      rules: this.#chosenRules(),
      wait: guests.includes(true) ? PATIENCE : undefined,
      seconds: this.#seconds.valueAsNumber,
      seed: this.#seed.value ? this.#seed.valueAsNumber : undefined,
    });
    tokens.forEach((key, seat) => key && keepKey(bout, seat, key, guests[seat]));
    const why = this.#corners[mine]?.role === "coach" ? mine : undefined;
    go({ bout, seat: mine < 0 ? undefined : mine, why });
  }

  #boxerName(seat: number): string {
    const corner = this.#corners[seat]!;
    return (corner.mine && this.session.access?.player) ||
      `${this.#lineup.colour(seat)} ${corner.mine ? "player" : "guest"}`;
  }

  /** Unless someone set the planning cap, it is raised for a built-in strategy that needs more. */
  #chosenRules(): Rules {
    const rules = this.#rules.changes;
    const steps = Math.max(...this.#corners.map((corner) => corner.steps));
    if (steps) rules.planning = { steps_per_second: steps, ...rules.planning as Rules };
    return { ...rules, arena: this.#arena.value, teams: this.#teams.value };
  }

  /** Whatever goes wrong is said under the form, which keeps all that was entered. */
  async #attempt(work: () => Promise<void>): Promise<void> {
    this.#fight.disabled = true;
    setText(element("refusal"), "");
    await work().catch((error: Error) => setText(element("refusal"), error.message));
    this.#fight.disabled = false;
    setText(this.#fight, "Fight");
  }
}
