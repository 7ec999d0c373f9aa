import { readSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import type { CommitDraft } from "../../git/commit-chain.js";
import { cannot } from "../../support/errors.js";
import type { Workspace } from "./workspace.js";

type Header = [subject: string, signature: string, files: [name: string, size: number][]];

/** Keeps commits on disk between their check and their write, so that memory stays small. */
export class Spool {
  private file: number | undefined;
  private size = 0;
  private readonly unwritten: Buffer[] = [];

  constructor(private readonly workspace: Workspace) {}

  /** Returns the function that reads it back, which holds nothing but a place in the file. */
  keep({ subject, signature, files }: CommitDraft): () => CommitDraft {
    const header: Header = [subject, signature, files.map(([name, { length }]) => [name, length])];
    const parts = [Buffer.from(`${JSON.stringify(header)}\n`), ...files.map(([, bytes]) => bytes)];
    const whole = Buffer.concat(parts);
    return this.draftAt.bind(this, this.append(whole), whole.length);
  }

  private draftAt(start: number, length: number): CommitDraft {
    const bytes = this.read(start, length);
    let at = bytes.indexOf("\n") + 1;
    const [subject, signature, sizes] = JSON.parse(bytes.toString("utf8", 0, at)) as Header;
    const files = sizes.map(([name, size]) => [name, bytes.subarray(at, (at += size))] as const);
    return { subject, signature, files };
  }

  private append(bytes: Buffer): number {
    this.size += bytes.length;
    if (this.unwritten.push(bytes) === 64 || bytes.length > 65_536) this.flush();
    return this.size - bytes.length;
  }

  private flush(): void {
    if (this.unwritten.length === 0) return;
    try {
      this.file ??= this.workspace.newFile();
      writeFileSync(this.file, Buffer.concat(this.unwritten.splice(0)));
    } catch (error) {
      throw cannot(`write to '${tmpdir()}'`, error);
    }
  }

  private read(start: number, length: number): Buffer {
    this.flush();
    const bytes = Buffer.allocUnsafe(length);
    if (readSync(this.file as number, bytes, 0, length, start) === length) return bytes;
    throw new Error("a temporary file was cut short");
  }
}
