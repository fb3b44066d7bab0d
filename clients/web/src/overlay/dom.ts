/** Finding and making elements. Text only ever enters the page as text, never as markup. */

export function element(id: string): HTMLElement;
export function element<T extends HTMLElement>(id: string, kind: new () => T): T;
export function element(id: string, kind: new () => HTMLElement = HTMLElement): HTMLElement {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${kind.name} #${id}`);
  return found;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Writing only what changed spares a layout on every frame. */
export function setText(target: HTMLElement, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

export function button(label: string, onclick: () => void, className = ""): HTMLButtonElement {
  return Object.assign(make("button", className, label), { type: "button", onclick });
}

/** Dress an element in a team's colour, which needs no bout to be on screen. */
export function inTeamColour<T extends HTMLElement>(team: number, target: T): T {
  target.style.setProperty("--seat", `var(--team-${team}, var(--gold))`);
  return target;
}

/** Dress an element in the colour of a seat of the bout on screen. */
export function inColour<T extends HTMLElement>(seat: number, target: T): T {
  target.dataset.seat = String(seat);
  target.style.setProperty("--seat", `var(--seat-${seat}, var(--gold))`);
  return target;
}

/** Fill `parent` anew only if `key` changed, so that nothing vanishes from under a finger. */
export function refill(parent: HTMLElement, key: unknown, build: () => (Node | string)[]): void {
  const text = JSON.stringify(key);
  if (keys.get(parent) !== text) parent.replaceChildren(...build());
  keys.set(parent, text);
}

const keys = new WeakMap<HTMLElement, string>();

export function download(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(make("a", ""), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Whether a key is meant for a field or for the browser. */
export function isTyping({ ctrlKey, metaKey, altKey, target }: KeyboardEvent): boolean {
  const field = target instanceof Element && target.matches("input:not([type=range]), select");
  return field || ctrlKey || metaKey || altKey;
}
