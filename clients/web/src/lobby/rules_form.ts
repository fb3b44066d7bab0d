import { element, make, refill } from "../overlay/dom.ts";
import { spaced } from "../overlay/words.ts";
import type { Rules } from "../server/protocol.ts";

/** The form has its own fields for the first, and the others mean nothing to a bout from here. */
const ELSEWHERE = ["round_seconds", "version"];

/** A field for every rule that is a number or a switch, as the server's defaults list them. */
export class RulesForm {
  #root = element("rules");
  #fold = this.#root.closest("details")!;
  #defaults: Rules = {};
  #notes: Record<string, string> = {};
  #fields: { path: string[]; usual: number | boolean; input: HTMLInputElement }[] = [];

  constructor() {
    // A browser cannot point out a bad field that is folded away.
    this.#root.addEventListener("invalid", ({ target }) => {
      (target as Element).closest("details")!.open = this.#fold.open = true;
    }, true);
    this.#fold.ontoggle = () => this.offer(this.#defaults, this.#notes);
  }

  offer(defaults: Rules, notes: Record<string, string>): void {
    [this.#defaults, this.#notes] = [defaults, notes];
    if (!this.#fold.open) return;
    refill(this.#root, defaults, () => {
      this.#fields = [];
      return this.#build(defaults, []);
    });
  }

  /** Only those that differ from the defaults. */
  get changes(): Rules {
    const changes: Rules = {};
    for (const { path, usual, input } of this.#fields) {
      const value = input.type === "checkbox" ? input.checked : input.valueAsNumber;
      if (value === usual) continue;
      const table = path.slice(0, -1).reduce((outer, key) => (outer[key] ??= {}) as Rules, changes);
      table[path.at(-1)!] = value;
    }
    return changes;
  }

  #build(table: Rules, within: string[]): HTMLElement[] {
    const [fields, sections]: [HTMLElement[], HTMLElement[]] = [[], []];
    for (const [key, usual] of Object.entries(table)) {
      const path = [...within, key];
      if (typeof usual === "object") sections.push(...this.#build(usual, path));
      else if (typeof usual !== "string" && !ELSEWHERE.includes(path.join("."))) {
        const input = Object.assign(
          make("input", ""),
          typeof usual === "boolean"
            ? { type: "checkbox", checked: usual }
            : { type: "number", step: "any", min: 0, value: usual, required: true },
          { ariaLabel: spaced(path.join(" ")) },
        );
        this.#fields.push({ path, usual, input });
        fields.push(make("label", "", spaced(key), this.#note(path), input));
      }
    }
    if (!within.length) return [...fields, ...sections];
    const heading = make("summary", "", spaced(within.join(" · ")), this.#note(within));
    return [make("details", "", heading, ...fields), ...sections];
  }

  #note(path: string[]): HTMLElement {
    return make("small", "", this.#notes[path.join(".")] ?? "");
  }
}
