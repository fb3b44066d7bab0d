import type { AgentState, Plan, Rollout } from "../bout/inspector_notes.ts";
import type { Command } from "../bout/records.ts";
import { element, make, refill, setText } from "../overlay/dom.ts";
import { signed, spaced } from "../overlay/words.ts";
import { BarRow } from "./bar_row.ts";
import { modeColour, rejectedColour } from "./palette.ts";

/** The list keeps this many rows, filled or not, so that nothing below it jumps. */
const ROWS = 5;

/** What the fighter is doing, what it chose to do next, and what it turned down. */
export class Choice {
  /** The rank of the rollout whose row is being pointed at. */
  singledOut?: number;
  #move = element("move");
  #reason = element("reason");
  #modes = element("modes");
  #graph = element("graph");
  #rollouts = Array.from({ length: ROWS }, () => new BarRow("", make("small", "")));

  constructor() {
    element("rollouts").append(...this.#rollouts.map((row) => row.root));
    this.#rollouts.forEach(({ root }, rank) => {
      root.tabIndex = 0;
      root.onpointerenter = root.onfocus = () => this.singledOut = rank;
      root.onblur = root.onmouseleave = () => this.singledOut = undefined;
    });
  }

  draw(state: AgentState, orders: Command[], out: boolean): void {
    const { move, moves, plan } = state;
    setText(this.#move, spaced(move ?? ""));
    setText(this.#reason, out ? "It is out of the bout." : explain(state, orders));
    const modes = [...plan?.modes ?? []].filter(([striker]) => isInPlay(striker, plan));
    refill(this.#modes, modes, () => modes.map(([striker, mode]) => badge(striker, mode)));
    this.#drawRollouts(plan ? [plan.chosen, ...plan.rejected] : []);
    refill(this.#graph, moves, () => moves.map((name) => make("li", "", spaced(name))));
    moves.forEach((name, index) => {
      const node = this.#graph.children[index]!;
      node.ariaCurrent = name === move ? "true" : null;
      node.classList.toggle("goal", name === plan?.chosen.goal);
    });
  }

  #drawRollouts(rollouts: Rollout[]): void {
    this.#rollouts.forEach((row, rank) => {
      const rollout = rollouts[rank];
      row.root.classList.toggle("vacant", !rollout);
      row.root.classList.toggle("dimmed", rank !== (this.singledOut ?? rank));
      row.root.style.setProperty("--path", rank ? rejectedColour(rank - 1) : "var(--ink)");
      row.rename(rollout ? aim(rollout) : "");
      row.drawScore(rollout ? signed(rollout.total) : "", rollout?.total ?? 0);
      setText(row.root.querySelector("small")!, rank ? "rejected" : "chosen");
    });
  }
}

/** Feet have a mode too, but it means nothing for a fighter who never kicks. */
function isInPlay(striker: string, plan: Plan | undefined): boolean {
  return plan?.chosen.paths.size === 0 || Boolean(plan?.chosen.paths.has(striker));
}

function badge(striker: string, mode: string): HTMLElement {
  const made = make("li", "", make("span", "", spaced(striker)), " ", make("b", "", mode));
  made.style.setProperty("--path", modeColour(mode));
  return made;
}

function aim({ goal }: Rollout): string {
  return goal === undefined ? "carry on" : spaced(goal);
}

/** In the graph's own order of precedence: a request, else a rule or the planner. */
function explain({ move, plan, plans }: AgentState, orders: Command[]): string {
  const asked = orders.some((order) => order.order === "request" && order.arguments.includes(move));
  if (asked) return "Its corner asked for this move.";
  if (!plans) return "It has no planner, and follows its graph and its corner.";
  if (!plan) return "It is not planning just now.";
  const best = plan.chosen.goal === undefined ? "to carry on" : aim(plan.chosen);
  const [rival] = plan.rejected;
  if (!rival) return `Its best plan is ${best}.`;
  const lead = (plan.chosen.total - rival.total).toFixed(2);
  const second = rival.goal ? `${rival.goal === move ? "a new " : ""}${aim(rival)}` : "carrying on";
  return `Its best plan is ${best}, ${lead} ahead of ${second}.`;
}
