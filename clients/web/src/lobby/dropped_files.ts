import type { Upload } from "../server/protocol.ts";

const MOST_FILES = 64;
/** A setting that names another file, outside a comment. The server does the real parsing. */
const REFERENCE =
  /^[^#\r\n]*?\b(extends|source|learned|body|mjcf|footwork|clip|policy)["']?\s*=\s*["']([^"'\r\n]+)["']/gim;
/** A body's file, whose footwork is by default the .npz file of the same name. */
const ROLE_MAP = /^\s*["']?mjcf["']?\s*=/im;
const GRAPH = /^\s*(\[\s*["']?moves\b|\[\[\s*["']?rules\b|["']?moves["']?\s*[.=])/im;
export const EXTENSIONS = [".toml", ".onnx", ".bvh", ".npz", ".xml"];
/** Every reference motion has this member, whose name its archive spells out. */
const MOTION_MEMBER = "qpos.npy";
const LONGEST_NAME = 64;

/** What a file fights as, unless another file has a use for it. */
export type Fighter = "strategy" | "policy" | "clip";

export interface Dropped {
  name: string;
  fighter?: Fighter;
  bytes: Uint8Array;
  /** Of a .toml file. */
  text: string;
}

/** The files that have been dropped on one corner: strategies, and all that they name. */
export class DroppedFiles {
  /** By their folded names. */
  #files = new Map<string, Dropped>();

  /** Those that can fight, by their contents, and that are not part of another. */
  get strategies(): string[] {
    const files = [...this.#files.values()];
    const parts = files.flatMap(references).filter(({ key }) => key !== "extends");
    const others = this.#reach(parts.map(({ file }) => file));
    return files.flatMap(({ name, fighter }) => fighter && !others.has(fold(name)) ? [name] : []);
  }

  fighter(name: string): Fighter | undefined {
    return this.#files.get(fold(name))?.fighter;
  }

  /** Take all of `files` or none. Returns those that are strategies which no other file names. */
  add(files: Dropped[]): string[] {
    const merged = new Map(this.#files);
    for (const file of files) merged.set(fold(file.name), file);
    if (merged.size > MOST_FILES) {
      throw new Error(`A corner holds at most ${MOST_FILES} files. Reload to start afresh.`);
    }
    this.#files = merged;
    const { strategies } = this;
    const named = strategies.flatMap((name) => this.companions(name));
    return files.map(({ name }) => name).filter((name) =>
      strategies.includes(name) && !named.includes(name)
    );
  }

  /** The files that a strategy names, directly or through others, and that are here. */
  companions(name: string): string[] {
    return [...this.#reach([name])].slice(1).flatMap((file) => this.#files.get(file)?.name ?? []);
  }

  /** Those that it names and that are not. */
  missing(name: string): string[] {
    const held = [...this.#reach([name])].flatMap((file) => this.#files.get(file) ?? []);
    const named = held.flatMap(references).filter(({ key }) => key !== "").map(({ file }) => file);
    return [...new Set(named)].filter((file) => !this.#files.has(fold(file)));
  }

  /** A strategy with the files that it needs. The server finds them by name, in any folder. */
  upload(name: string): Upload {
    const entry = (file: string) => [file, this.#files.get(fold(file))!.bytes];
    return { name, files: Object.fromEntries([name, ...this.companions(name)].map(entry)) };
  }

  /** The built-in strategy `base`, whose graph is `boxing`, with the clip as one more move. */
  uploadClip(clip: string, base: string): Upload {
    const [name, graph] = [moveName(clip), "moves.toml"];
    const quoted = JSON.stringify;
    const moves = `extends = "boxing"\n[moves.${quoted(name)}]\nclip = ${quoted(clip)}`;
    const text = `extends = ${quoted(base)}\nname = ${quoted(name)}\ngraph.source = "${graph}"`;
    const files = { ...this.upload(clip).files, [graph]: new TextEncoder().encode(moves) };
    return { name: clip, text, files };
  }

  /** The folded `names`, and then those of all the files that they lead to. */
  #reach(names: string[]): Set<string> {
    const found = new Set(names.map(fold));
    for (const name of found) {
      const held = this.#files.get(name);
      for (const { file } of held ? references(held) : []) found.add(fold(file));
    }
    return found;
  }
}

/** Each file that it names, and the key that does so: none, for a file that may be absent. */
function references({ name, text }: Dropped): { key: string; file: string }[] {
  const named = [...text.matchAll(REFERENCE)].map(([, key, path]) => {
    return { key: key!.toLowerCase(), file: path!.trim().split(/[/\\]/).at(-1)! };
  });
  if (ROLE_MAP.test(text)) named.push({ key: "", file: name.replace(/toml$/i, "npz") });
  return named.filter(({ file }) => isKnown(file));
}

/** Of the move that a clip makes by itself. */
export function moveName(clip: string): string {
  return [...clip.replace(/\.\w+$/, "")].slice(0, LONGEST_NAME).join("");
}

function isKnown(name: string): boolean {
  return EXTENSIONS.some((extension) => fold(name).endsWith(extension));
}

function fighterIn(name: string, text: string, bytes: Uint8Array): Fighter | undefined {
  switch (fold(name).split(".").at(-1)) {
    case "toml":
      return ROLE_MAP.test(text) || GRAPH.test(text) ? undefined : "strategy";
    case "onnx":
      return "policy";
    case "bvh":
      return "clip";
    case "npz":
      return new TextDecoder("latin1").decode(bytes).includes(MOTION_MEMBER) ? "clip" : undefined;
  }
}

export async function readFile(file: File, mostBytes: number): Promise<Dropped> {
  const { name } = file;
  if (/\.py$/i.test(name)) {
    throw new Error(`${name}: a server runs no bot's code; bring it here with leitai play`);
  }
  if (!isKnown(name)) {
    throw new Error(
      `${name}: a strategy is a .toml file, a policy an .onnx file, and a clip a .bvh or .npz ` +
        "file; a graph or a body is a .toml file, with any .xml and .npz files",
    );
  }
  if (file.size > mostBytes) {
    const advice = /\.bvh$/i.test(name) ? "; leitai retarget makes a smaller .npz file of it" : "";
    throw new Error(
      `${name}: larger than the limit of ${Math.floor(mostBytes / 1024)} KB${advice}`,
    );
  }
  const text = /\.toml$/i.test(name) ? await readText(file) : "";
  const bytes = new Uint8Array(await file.arrayBuffer());
  return { name, bytes, text, fighter: fighterIn(name, text, bytes) };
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
