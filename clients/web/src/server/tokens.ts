/** The tokens that this browser holds: one to sign in with, and the keys to seats. */

const TOKEN = "leitai.token";
const KEYS = "leitai.keys";
export const TUNED = "leitai.tuned";
const SIGNED_OUT = "leitai.signed-out";
/** The oldest keys are forgotten past this many. */
const MOST_KEYS = 500;

type Key = [bout: string, seat: number, key: string, forGuest?: boolean];

export function token(): string | undefined {
  return read(TOKEN) || undefined;
}

export function keepToken(token: string | undefined): void {
  write(TOKEN, token ?? "");
}

export function holdsAny(): boolean {
  return token() !== undefined || keys().length > 0;
}

/** Forget the token, every key and every tuned strategy. */
export function forgetAll(): void {
  write(KEYS, "[]");
  write(TUNED, "[]");
  keepToken(undefined);
  write(SIGNED_OUT, String(Date.now()));
}

/** Listen for `forgetAll` in this browser's other pages. */
export function onForgotten(listener: () => void): void {
  addEventListener("storage", ({ key }) => key === SIGNED_OUT && listener());
}

/** By seat. */
export function keysTo(bout: string): Map<number, string> {
  return new Map(keys().filter(([at]) => at === bout).map(([, seat, key]) => [seat, key]));
}

/** Whether the newest key to a seat was made to be given away. */
export function isForGuest(bout: string, seat: number): boolean {
  return keys().findLast((key) => key[0] === bout && key[1] === seat)?.[3] === true;
}

export function keepKey(bout: string, seat: number, key: string, forGuest = false): void {
  write(KEYS, JSON.stringify([...keys(), [bout, seat, key, forGuest]].slice(-MOST_KEYS)));
}

/** Forget the newest key to a seat, so that a mistyped link does not hide a good one. */
export function dropKey(bout: string, seat: number): void {
  const newest = keys().findLastIndex((key) => key[0] === bout && key[1] === seat);
  write(KEYS, JSON.stringify(keys().filter((_, index) => index !== newest)));
}

function keys(): Key[] {
  return JSON.parse(read(KEYS) ?? "[]");
}

/** Where the browser forbids storage, tokens last as long as the page. */
const unstored = new Map<string, string>();

export function read(name: string): string | undefined {
  try {
    return unstored.get(name) ?? localStorage.getItem(name) ?? undefined;
  } catch {
    return undefined;
  }
}

export function write(name: string, value: string): void {
  try {
    localStorage.setItem(name, value);
    unstored.delete(name);
  } catch {
    unstored.set(name, value);
  }
}
