import { button, inTeamColour, make, refill, setText } from "../overlay/dom.ts";
import type { Hello, Offer, Upload } from "../server/protocol.ts";
import { type Dropped, DroppedFiles, EXTENSIONS, moveName } from "./dropped_files.ts";

const ROLES = {
  alone: "Fights alone",
  box: "I box with the keys",
  coach: "I tune it live",
  invite: "I invite someone",
};
export type Role = keyof typeof ROLES;

/** The strategy that has every move and throws none by itself. */
const PASSIVE = "guard";
/** The one that gains a dropped clip, unless a person boxes. */
const CLIP_BOXER = "balanced";
const DEFAULTS = ["balanced", "brawler", "counter", "balanced"];
const LIST = new Intl.ListFormat("en-GB");
const CHOOSER = { type: "file", accept: EXTENSIONS.join(), multiple: true, hidden: true };

export interface Listeners {
  onFiles(picker: CornerPicker, files: File[]): void;
  onRole(picker: CornerPicker): void;
  onRemove(picker: CornerPicker): void;
}

/** One seat's part of the form: its strategy, its own files, and who sits behind it. */
export class CornerPicker {
  readonly root: HTMLElement;
  #strategy = make("select", "");
  #role = make(
    "select",
    "",
    ...Object.entries(ROLES).map(([role, text]) => new Option(text, role)),
  );
  #about = make("small", "");
  #title = make("h3", "");
  #remove: HTMLButtonElement;
  #default: string;
  #offers: Offer[] = [];
  #mostSteps = Infinity;
  #files = new DroppedFiles();
  /** Whether someone picked the strategy, which a change of role then leaves alone. */
  #chosen = false;

  constructor(seat: number, { onFiles, onRole, onRemove }: Listeners) {
    this.#default = DEFAULTS[seat % DEFAULTS.length]!;
    this.#remove = button("×", () => onRemove(this));
    const chooser = Object.assign(make("input", ""), CHOOSER);
    chooser.onchange = () => {
      onFiles(this, [...chooser.files ?? []]);
      chooser.value = "";
    };
    this.#strategy.onchange = () => this.choose(this.strategy);
    this.#role.onchange = () => {
      this.#suitRole();
      onRole(this);
    };
    const drop = button(
      "Drop a strategy, policy or clip, or browse",
      () => chooser.click(),
      "drop",
    );
    const header = make("header", "", this.#title, this.#remove);
    this.root = make("div", "pick", header, this.#strategy, this.#about, drop, chooser, this.#role);
  }

  /** A built-in's name, or a dropped file's. */
  get strategy(): string {
    return this.#strategy.value;
  }

  /** As a request gives it. */
  get source(): string | Upload {
    const { strategy } = this;
    if (this.#offer) return strategy;
    return this.#files.fighter(strategy) === "clip"
      ? this.#files.uploadClip(strategy, this.#clipBase)
      : this.#files.upload(strategy);
  }

  /** The least planning cap under which the strategy can fight, as far as is known. */
  get steps(): number {
    return this.#offer?.steps_per_second ?? 0;
  }

  /** Whether a person throws its punches, so that the strategy's name would say nothing. */
  get isPuppet(): boolean {
    return this.#boxes && this.strategy === PASSIVE;
  }

  get role(): Role {
    return this.#role.value as Role;
  }

  /** Whether the person at this page will take the seat. */
  get mine(): boolean {
    return this.role === "box" || this.role === "coach";
  }

  /** Its name and colour change with the teams, and as other corners come and go. */
  label(corner: string, team: number, removable: boolean): void {
    setText(this.#title, corner);
    inTeamColour(team, this.root);
    this.#strategy.ariaLabel = corner;
    this.#role.ariaLabel = `Who sits in the ${corner.toLowerCase()}`;
    this.#remove.ariaLabel = `Remove the ${corner.toLowerCase()}`;
    this.#remove.hidden = !removable;
  }

  offer({ strategies, demanding, limits }: Hello): void {
    [this.#offers, this.#mostSteps] = [[...strategies, ...demanding], limits.planning_steps];
    this.#list();
  }

  /** Returns the strategies among `files` that no other file names. */
  take(files: Dropped[]): string[] {
    const strategies = this.#files.add(files);
    this.#list();
    return strategies;
  }

  /** Those of `files` that the strategy on show has no use for. */
  unused(files: Dropped[]): string[] {
    const used = [this.strategy, ...this.#files.companions(this.strategy)];
    return files.map(({ name }) => name).filter((name) => !used.includes(name));
  }

  choose(name: string): void {
    this.#chosen = true;
    this.#pick(name);
  }

  vacate(): void {
    this.#role.value = "alone";
    this.#suitRole();
  }

  get #offer(): Offer | undefined {
    return this.#offers.find(({ name }) => name === this.strategy);
  }

  get #boxes(): boolean {
    return this.role === "box" || this.role === "invite";
  }

  get #clipBase(): string {
    return this.#boxes ? PASSIVE : CLIP_BOXER;
  }

  #suitRole(): void {
    this.#pick(this.#chosen ? this.strategy : this.#boxes ? PASSIVE : this.#default);
  }

  #list(): void {
    const picked = this.strategy;
    const names = [...this.#offers.map(({ name }) => name), ...this.#files.strategies];
    refill(this.#strategy, names, () => names.map((name) => new Option(name, name)));
    this.#pick(names.includes(picked) ? picked : this.#default);
  }

  #pick(name: string): void {
    const index = [...this.#strategy.options].findIndex((option) => option.value === name);
    if (index >= 0 && index !== this.#strategy.selectedIndex) this.#strategy.selectedIndex = index;
    setText(this.#about, this.#describe());
  }

  #describe(): string {
    if (this.steps > this.#mostSteps) {
      return `It needs a server that was started with --planning-steps ${this.steps} or more.`;
    }
    if (this.#offer) return this.#offer.description;
    const fighter = this.#files.fighter(this.strategy);
    if (fighter === "policy") return "Your policy, which fights with no planner.";
    if (fighter === "clip") {
      return `Your clip, as the move “${moveName(this.strategy)}” of ${this.#clipBase}.`;
    }
    const missing = LIST.format(this.#files.missing(this.strategy));
    if (missing) return `It needs ${missing} too, dropped on this corner.`;
    const companions = LIST.format(this.#files.companions(this.strategy));
    return `Your file${companions && `, with ${companions}`}. Drop it again after changing it.`;
  }
}
