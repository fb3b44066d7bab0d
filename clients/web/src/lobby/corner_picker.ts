import { button, inTeamColour, make, refill, setText } from "../overlay/dom.ts";
import type { Hello } from "../server/protocol.ts";

const ROLES = {
  alone: "Fights alone",
  box: "I box with the keys",
  coach: "I tune it live",
  invite: "I invite someone",
};
export type Role = keyof typeof ROLES;

/** The strategy that has every move and throws none by itself. */
const PASSIVE = "guard";
const DEFAULTS = ["balanced", "brawler", "counter", "balanced"];
const CHOOSER = { type: "file", accept: ".toml,.npz,.xml", multiple: true, hidden: true };

export interface Listeners {
  onFiles(picker: CornerPicker, files: File[]): void;
  onRole(picker: CornerPicker): void;
  onRemove(picker: CornerPicker): void;
}

/** One seat's part of the form: its strategy, and who sits behind it. */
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
  #offers: Hello["strategies"] = [];

  constructor(seat: number, { onFiles, onRole, onRemove }: Listeners) {
    this.#default = DEFAULTS[seat % DEFAULTS.length]!;
    this.#remove = button("×", () => onRemove(this));
    const chooser = Object.assign(make("input", ""), CHOOSER);
    chooser.onchange = () => {
      onFiles(this, [...chooser.files ?? []]);
      chooser.value = "";
    };
    this.#strategy.onchange = () => this.#describe();
    this.#role.onchange = () => {
      const boxes = this.role === "box" || this.role === "invite";
      if (boxes && !this.isFile) this.pick(PASSIVE);
      else if (this.strategy === PASSIVE) this.pick(this.#default);
      onRole(this);
    };
    const drop = button("Drop a strategy file, or browse", () => chooser.click(), "drop");
    const header = make("header", "", this.#title, this.#remove);
    this.root = make("div", "pick", header, this.#strategy, this.#about, drop, chooser, this.#role);
  }

  /** A built-in's name, or a dropped file's. */
  get strategy(): string {
    return this.#strategy.value;
  }

  get isFile(): boolean {
    return !this.#offers.some(({ name }) => name === this.strategy);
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

  offer(offers: Hello["strategies"], files: string[]): void {
    const picked = this.strategy || this.#default;
    const names = [...offers.map(({ name }) => name), ...files];
    this.#offers = offers;
    refill(this.#strategy, names, () => names.map((name) => new Option(name, name)));
    this.pick(picked);
  }

  pick(name: string): void {
    const index = [...this.#strategy.options].findIndex((option) => option.value === name);
    if (index >= 0 && index !== this.#strategy.selectedIndex) this.#strategy.selectedIndex = index;
    this.#describe();
  }

  vacate(): void {
    this.#role.value = "alone";
    if (this.strategy === PASSIVE) this.pick(this.#default);
  }

  #describe(): void {
    const offer = this.#offers.find(({ name }) => name === this.strategy);
    setText(this.#about, offer?.description ?? "Your file. Drop it again after changing it.");
  }
}
