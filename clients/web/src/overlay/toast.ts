import { element } from "./dom.ts";

const SHOWN_MS = 8000;
let timer: ReturnType<typeof setTimeout> | undefined;

/** Say something in passing. */
export function toast(text: string): void {
  const root = element("toast");
  root.textContent = text;
  clearTimeout(timer);
  timer = setTimeout(() => root.textContent = "", SHOWN_MS);
}

export function showError(error: unknown): void {
  toast(error instanceof Error ? error.message : String(error));
}

/** Browsers lend their clipboard only to secure pages. Elsewhere the link is put up to be copied. */
export async function copyLink(link: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(link);
    toast("Link copied");
  } catch {
    toast(link);
    getSelection()?.selectAllChildren(element("toast"));
  }
}
