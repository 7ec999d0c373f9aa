import { readSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { ByteList } from "./byte-list.js";
import { cannot } from "./errors.js";
import type { Workspace } from "./workspace.js";

const MAX_UNWRITTEN = 2 ** 20;

/** Numbered pieces of data that wait in a temporary file, so that memory stays small. */
export class Spool {
  length = 0;
  private file: number | undefined;
  private written = 0;
  private readonly unwritten = new ByteList();
  private readonly ends = new ByteList();

  constructor(private readonly workspace: Workspace) {}

  /** Adds one piece, and returns its number. */
  add(...parts: Buffer[]): number {
    for (const part of parts) {
      if (this.unwritten.length + part.length > MAX_UNWRITTEN) {
        this.write(this.unwritten.bytes);
        this.unwritten.clear();
      }
      if (part.length > MAX_UNWRITTEN) this.write(part);
      else this.unwritten.add(part);
    }
    this.ends.grow(6).writeUIntLE(this.written + this.unwritten.length, 0, 6);
    return this.length++;
  }

  read(piece: number): Buffer {
    const ends = this.ends.bytes;
    const start = piece === 0 ? 0 : ends.readUIntLE((piece - 1) * 6, 6);
    const bytes = Buffer.allocUnsafe(ends.readUIntLE(piece * 6, 6) - start);
    const inFile = Math.max(0, Math.min(bytes.length, this.written - start));
    if (inFile > 0 && readSync(this.file as number, bytes, 0, inFile, start) !== inFile)
      throw new Error("a temporary file was cut short");
    if (inFile < bytes.length)
      this.unwritten.bytes.copy(bytes, inFile, start + inFile - this.written);
    return bytes;
  }

  private write(bytes: Buffer): void {
    try {
      writeFileSync((this.file ??= this.workspace.newFile()), bytes);
      this.written += bytes.length;
    } catch (error) {
      throw cannot(`write to '${tmpdir()}'`, error);
    }
  }
}
