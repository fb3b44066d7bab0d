import type { Upload } from "../server/protocol.ts";

const MOST_FILES = 64;
/** A setting that names another file, outside a comment. The server does the real parsing. */
const REFERENCE =
  /^[^#\r\n]*?\b(?:extends|source|body|mjcf|footwork)["']?\s*=\s*["']([^"'\r\n]+)["']/gim;
/** A body's file, whose footwork is by default the .npz file of the same name. */
const ROLE_MAP = /^\s*["']?mjcf["']?\s*=/im;

interface Dropped {
  bytes: Uint8Array;
  /** Of a .toml file. */
  text: string;
}

/** The files that have been dropped on the page: strategies, and all that they name. */
export class DroppedFiles {
  #files = new Map<string, Dropped>();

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
      files: Object.fromEntries([...needed].map((file) => [file, this.#files.get(file)!.bytes])),
    };
  }

  #references(name: string): string[] {
    if (!this.strategies.includes(name)) return [];
    const { text } = this.#files.get(name)!;
    const paths = [...text.matchAll(REFERENCE)].map((match) => match[1]!);
    if (ROLE_MAP.test(text)) paths.push(name.replace(/toml$/i, "npz"));
    const named = paths.map((path) => fold(path.trim().split(/[/\\]/).at(-1)!));
    return [...this.#files.keys()].filter((file) => named.includes(fold(file)));
  }
}

async function readFile(file: File, mostBytes: number): Promise<Dropped> {
  if (!/\.(toml|npz|xml)$/i.test(file.name)) {
    throw new Error(
      `${file.name}: a strategy is a .toml file, and a graph a .toml or .npz file; ` +
        "a body is a .toml file with its .xml and .npz files",
    );
  }
  if (file.size > mostBytes) {
    throw new Error(`${file.name}: larger than the limit of ${Math.floor(mostBytes / 1024)} KB`);
  }
  const text = /\.toml$/i.test(file.name) ? await readText(file) : "";
  return { bytes: new Uint8Array(await file.arrayBuffer()), text };
}

/** Unlike `File.text`, a `FileReader` heeds a UTF-16 byte-order mark. */
function readText(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}

/** macOS spells a file's name with separate accents, and an editor with joined ones. */
function fold(name: string): string {
  return name.normalize().toLowerCase();
}
