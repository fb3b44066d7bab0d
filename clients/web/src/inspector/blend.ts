import type { AgentState, BlendNode } from "../bout/inspector_notes.ts";
import { element, make, refill } from "../overlay/dom.ts";
import { spaced } from "../overlay/words.ts";
import type { Seat } from "../server/seat.ts";
import { BarRow } from "./bar_row.ts";
import { WeightInput } from "./weight_input.ts";

const SCALE = { most: 1, reach: 1, power: 1 };

type Tree = Map<string, BlendNode>;

/** The blend tree as layers: each node lies over the one below, and a branch is set in. */
export class BlendTree {
  #list = element("tree");
  #rows = new Map<string, [BarRow, WeightInput | undefined]>();

  draw({ tree, blend }: AgentState, seat: Seat | undefined): void {
    const layers = flatten(tree);
    const remarks = layers.map(([name]) => remark(tree.get(name)));
    refill(this.#list, [layers, remarks, seat?.id], () => {
      this.#rows.clear();
      return layers.map(([name, depth], index) => {
        const first = tree.has(name) && !this.#rows.has(name);
        const item = first
          ? this.#build(name, remarks[index]!, seat)
          : make("li", "leaf", spaced(name));
        item.style.setProperty("--depth", String(depth));
        return item;
      });
    });
    for (const [name, [row, editor]] of this.#rows) {
      const weight = blend.get(name) ?? 0;
      row.draw(weight.toFixed(2), 0, weight);
      row.root.classList.toggle("idle", weight === 0);
      editor?.draw(seat?.goal(name) ?? 0);
    }
  }

  #build(name: string, remark: string, seat: Seat | undefined): HTMLElement {
    const editor = seat &&
      new WeightInput(`${spaced(name)} node`, SCALE, (to) => seat.fade(name, to));
    const row = new BarRow(spaced(name), editor?.root ?? make("small", "", remark));
    row.root.title = remark;
    this.#rows.set(name, [row, editor]);
    return row.root;
  }
}

/** From the root down to the stance. A node that feeds two others is opened only once. */
function flatten(tree: Tree): [name: string, depth: number][] {
  const feeds = [...tree.values()].flatMap(({ input, branch }) => [fold(input), fold(branch)]);
  const opened = new Set<string>();
  const from = (name: string | undefined, depth: number): [string, number][] => {
    if (name === undefined) return [];
    const node = opened.has(name) ? undefined : tree.get(name);
    opened.add(name);
    return [
      [name, depth],
      ...from(fold(node?.branch), depth + 1),
      ...from(fold(node?.input), depth),
    ];
  };
  return from([...tree.keys()].find((name) => !feeds.includes(name)), 0);
}

/** A strategy may spell a node's name in any case, with spaces or hyphens. */
function fold(name: string | undefined): string | undefined {
  return name?.trim().toLowerCase().replace(/[\s-]+/g, "_");
}

/** The node's controller, if it has another name, and the joints that it reaches. */
function remark(node: BlendNode | undefined): string {
  const joints = [...node?.joints ?? []].filter(([, weight]) => weight > 0);
  const names = joints.map(([pattern]) => spaced(pattern.replace(/_\*$/, "")));
  return [node?.controller, ...names].filter(Boolean).join(", ");
}
