import type { Upload } from "../server/protocol.ts";

const MOST_FILES = 64;
/** A setting that names another file, outside a comment. The server does the real parsing. */
const REFERENCE =
  /^[^#\r\n]*?\b(?:extends|source|body|mjcf|footwork)["']?\s*=\s*["']([^"'\r\n]+)["']/gim;
/** A body's file, whose footwork is by default the .npz file of the same name. */
const ROLE_MAP = /^\s*["']?mjcf["']?\s*=/im;

/** The files that have been dropped on the page: strategies, and all that they name. */
export class Shelf {
  #files = new Map<string, Uint8Array>();

  get strategies(): string[] {
    return [...this.#files.keys()].filter((name) => /\.toml$/i.test(name));
  }

  /** Take all of `files` or none. Returns those that are strategies which no other file names. */
  async add(files: File[], mostBytes: number): Promise<string[]> {
    if (new Set([...this.#files.keys(), ...files.map(({ name }) => name)]).size > MOST_FILES) {
      throw new Error(`This page holds at most ${MOST_FILES} files. Reload it to start afresh.`);
    }
    const read = await Promise.all(files.map((file) => readFile(file, mostBytes)));
    files.forEach(({ name }, index) => this.#files.set(name, read[index]!));
    const named = this.strategies.flatMap((name) => this.#references(name));
    const added = files.map(({ name }) => name);
    return added.filter((name) => this.strategies.includes(name) && !named.includes(name));
  }

  /** A strategy with the files that it needs. The server finds them by name, in any folder. */
  upload(name: string): Upload {
    const needed = new Set([name]);
    for (const file of needed) for (const other of this.#references(file)) needed.add(other);
    return {
      name,
      files: Object.fromEntries([...this.#files].filter(([file]) => needed.has(file))),
    };
  }

  #references(name: string): string[] {
    if (!this.strategies.includes(name)) return [];
    const text = decode(this.#files.get(name)!);
    const paths = [...text.matchAll(REFERENCE)].map((match) => match[1]!);
    if (ROLE_MAP.test(text)) paths.push(name.replace(/toml$/i, "npz"));
    const named = paths.map((path) => path.trim().split(/[/\\]/).at(-1)!.toLowerCase());
    return [...this.#files.keys()].filter((file) => named.includes(file.toLowerCase()));
  }
}

async function readFile(file: File, mostBytes: number): Promise<Uint8Array> {
  if (!/\.(toml|npz|xml)$/i.test(file.name)) {
    throw new Error(
      `${file.name}: a strategy is a .toml file, and a graph a .toml or .npz file; ` +
        "a body is a .toml file with its .xml and .npz files",
    );
  }
  if (file.size > mostBytes) {
    throw new Error(`${file.name}: larger than the limit of ${Math.floor(mostBytes / 1024)} KB`);
  }
  return new Uint8Array(await file.arrayBuffer());
}

function decode(bytes: Uint8Array): string {
  const wide = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : undefined;
  return new TextDecoder(wide).decode(bytes);
}
