import * as fs from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { isTracked } from "../../git/paths.js";
import { cannot } from "../../support/errors.js";
import { whenReady } from "../../support/files.js";
import type { Job, Source, SourceFile } from "./plan.js";

/** A file, or a stream copied to one, since a source is read more than once. */
export function openSource({ repo, workspace }: Job, name: string): Source {
  const label = name === "-" ? "standard input" : `'${name}'`;
  const path = resolve(repo.layout.cwd, name);
  try {
    // These name our own descriptors, which mean something else to git.
    const isStream = name === "-" || /^\/dev\/(?:stdin$|fd\/)/.test(path);
    if (!isStream && fs.statSync(path).isFile()) {
      return { name, label, path, origin: originOf(repo.root, path) };
    }
    const copy = workspace.newPath();
    if (name === "-" || path === "/dev/stdin") copyStream(0, copy);
    else withFile(path, "r", (stream) => copyStream(stream, copy));
    return { name, label, path: copy, origin: undefined };
  } catch (error) {
    throw cannot(`read ${label}`, error);
  }
}

/** Teammates already read a tracked file. Any other may be personal. */
export async function isTrackedSource({ repo }: Job, { origin }: Source): Promise<boolean> {
  return origin !== undefined && isTracked(repo, origin);
}

export const isCompressed = ({ name }: Source): boolean => /\.(?:gz|zst)$/i.test(name);

function originOf(root: string, path: string): string {
  const real = join(fs.realpathSync.native(dirname(path)), basename(path));
  const inside = relative(root, real).split(sep);
  return inside[0] === ".." || isAbsolute(inside.join(sep)) ? real : inside.join("/");
}

function copyStream(from: number, path: string): void {
  const chunk = Buffer.allocUnsafe(2 ** 16);
  withFile(path, "wx", (to) => {
    for (let count; (count = whenReady(() => fs.readSync(from, chunk))) > 0;) {
      fs.writeFileSync(to, chunk.subarray(0, count));
    }
  });
}

export function withFile<T>(path: string, flags: string, use: (file: number) => T): T {
  const file = fs.openSync(path, flags);
  try {
    return use(file);
  } finally {
    fs.closeSync(file);
  }
}

/** Up to `length` bytes from an offset. */
export function readRange({ path, label }: SourceFile, start: number, length: number): Buffer {
  try {
    const bytes = Buffer.allocUnsafe(length);
    const count = withFile(path, "r", (file) => fs.readSync(file, bytes, 0, length, start));
    return bytes.subarray(0, count);
  } catch (error) {
    throw cannot(`read ${label}`, error);
  }
}
