import { make, setText } from "../overlay/dom.ts";

/** A row with a name, a bar and a figure. */
export class BarRow {
  readonly root: HTMLElement;
  #name = make("span", "label");
  #bar = make("span", "bar");
  #figure = make("output", "");

  constructor(name = "", ...extras: Node[]) {
    this.root = make("li", "bar-row", this.#name, this.#bar, this.#figure, ...extras);
    this.#figure.ariaLive = "off"; // or a screen reader would read out every frame
    this.rename(name);
  }

  rename(name: string): void {
    setText(this.#name, name);
  }

  /** The bar covers the stretch between two shares of its width. */
  draw(figure: string, from: number, to: number): void {
    setText(this.#figure, figure);
    this.#bar.style.setProperty("--from", Math.min(from, to).toFixed(3));
    this.#bar.style.setProperty("--to", Math.max(from, to).toFixed(3));
    this.#bar.classList.toggle("negative", to < from);
  }

  /** A score of any size, left or right of the middle, on a scale that never changes. */
  drawScore(figure: string, score: number): void {
    const halfway = 0.3;
    this.draw(figure, 0.5, 0.5 + 0.5 * score / (Math.abs(score) + halfway));
  }
}
