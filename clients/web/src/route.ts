/** What the page shows is in its address, after the `#`, which no server or log ever sees. */

export interface Route {
  /** With no bout named: the lobby, or whichever bout is on. */
  page?: "lobby" | "live";
  bout?: string;
  /** The seat to take. */
  seat?: number;
  /** The seat to inspect. */
  why?: number;
  /** The moment to pause at, in seconds. */
  t?: number;
  /** Start with the highlights. */
  play?: "highlights";
}

export function currentRoute(): Route {
  const fields = fragment();
  const number = (name: string, form: RegExp) => {
    const text = fields.get(name)?.trim() ?? "";
    return form.test(text) ? Number(text) : undefined;
  };
  return {
    page: (["lobby", "live"] as const).find((page) => fields.has(page)),
    bout: fields.get("bout")?.trim() || undefined,
    seat: number("seat", /^\d$/),
    why: number("why", /^\d$/),
    t: number("t", /^\d{1,9}(\.\d*)?$/),
    play: fields.get("play")?.trim() === "highlights" ? "highlights" : undefined,
  };
}

/** `key` is a seat's token, for an invitation. */
export function address({ page, ...fields }: Route & { key?: string }): string {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return new URL(`#${page ?? query}`, location.href).href;
}

/** Go to `route`. A correction leaves no trace in the browser's history. */
export function go(route: Route, how: "assign" | "replace" = "assign"): void {
  location[how](address(route));
}

/** Take a secret out of the address, so that nobody passes it on with the link. */
export function takeSecret(name: "token" | "key"): string | undefined {
  const fields = fragment();
  const secret = fields.get(name)?.trim();
  fields.delete(name);
  if (secret !== undefined) history.replaceState(null, "", `#${fields}`);
  return secret || undefined;
}

/** A plus sign stays one, as it may be part of a token. */
function fragment(): URLSearchParams {
  return new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
}
