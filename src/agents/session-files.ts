import * as fs from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { makeSharedFolder } from "../git/permissions.js";
import type { Repository } from "../git/repository.js";
import type { StoreName } from "../stores/list.js";
import { storePath } from "../stores/paths.js";
import { writeFileAtomic } from "../support/atomic-write.js";
import { sha256 } from "../support/hash.js";
import { tryParseJson } from "../support/json.js";
import { SECONDS_IN } from "../support/time.js";

const KEPT_MS = 30 * SECONDS_IN.day * 1000;

/** A folder with one JSON file for each agent session. A damaged file reads as no file. */
export class SessionFiles<Value extends { sessionId: string }> {
  constructor(
    private readonly store: StoreName,
    private readonly schema: v.GenericSchema<unknown, Value>,
    private readonly durable = false,
  ) {}

  /** The id comes from outside, so it never names the file itself. */
  path(repo: Repository, sessionId: string): string {
    return storePath(repo, this.store, `${sha256(sessionId).slice(0, 32)}.json`);
  }

  read(repo: Repository, sessionId: string): Value | undefined {
    return this.load(this.path(repo, sessionId));
  }

  /** Those written since a time, newest first, each read when it is asked for. */
  *newest(repo: Repository, since = 0): Generator<Value, undefined> {
    for (const { path, time } of this.files(repo)) {
      if (time < since) return;
      const value = path.endsWith(".json") ? this.load(path) : undefined;
      if (value) yield value;
    }
  }

  write(repo: Repository, value: Value): void {
    makeSharedFolder(repo, storePath(repo, this.store));
    const options = { mode: 0o600, durable: this.durable };
    writeFileAtomic(this.path(repo, value.sessionId), JSON.stringify(value), options);
  }

  remove(repo: Repository, sessionId: string): void {
    fs.rmSync(this.path(repo, sessionId), { force: true });
  }

  expire(repo: Repository): void {
    for (const { path, time } of this.files(repo)) {
      if (Date.now() - time > KEPT_MS) fs.rmSync(path, { force: true, recursive: true });
    }
  }

  /** Every file, with what a killed write left. */
  files(repo: Repository): { path: string; time: number }[] {
    const folder = storePath(repo, this.store);
    if (!fs.existsSync(folder)) return [];
    const files = fs.readdirSync(folder).flatMap((name) => {
      const path = join(folder, name);
      const stat = fs.lstatSync(path, { throwIfNoEntry: false });
      return stat?.isFile() ? { path, time: stat.mtimeMs } : [];
    });
    return files.sort((a, b) => b.time - a.time);
  }

  private load(path: string): Value | undefined {
    try {
      return v.parse(this.schema, tryParseJson(fs.readFileSync(path, "utf8")));
    } catch {
      // It is absent, damaged, or another user's in a shared repository.
      return undefined;
    }
  }
}
