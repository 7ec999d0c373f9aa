import { readSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import type { CommitDraft } from "../git/commit-chain.js";
import { cannot } from "../support/errors.js";
import type { Workspace } from "./workspace.js";

/** Keeps commits on disk between their check and their write, so that memory stays small. */
export class Spool {
  private file: number | undefined;
  private size = 0;

  constructor(private readonly workspace: Workspace) {}

  /** Returns the function that reads it back. */
  keep({ subject, signature, files }: CommitDraft): () => CommitDraft {
    const places = files.map(([name, bytes]) => [name, this.append(bytes), bytes.length] as const);
    return this.reader(subject, signature, places);
  }

  /** Apart from `keep`, so that the closure cannot hold on to the contents. */
  private reader(
    subject: string,
    signature: string,
    places: (readonly [name: string, start: number, length: number])[],
  ): () => CommitDraft {
    return () => ({
      subject,
      signature,
      files: places.map(([name, start, length]) => [name, this.read(start, length)]),
    });
  }

  private append(bytes: Buffer): number {
    try {
      writeFileSync((this.file ??= this.workspace.newFile()), bytes);
    } catch (error) {
      throw cannot(`write to '${tmpdir()}'`, error);
    }
    this.size += bytes.length;
    return this.size - bytes.length;
  }

  private read(start: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    if (readSync(this.file as number, bytes, 0, length, start) === length) return bytes;
    throw new Error("a temporary file was cut short");
  }
}
