import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    /** Keeps scratch folders in memory and reuses processes. The stress tests go without. */
    quick?: boolean;
    runFolder: string;
  }
}

const MEMORY = "/dev/shm";

/** A container's is often small, and may forbid running the hooks that tests install. */
function memoryWillDo() {
  const probe = join(MEMORY, `checkpoint-probe-${process.pid}`);
  try {
    fs.writeFileSync(probe, "", { mode: 0o700, flag: "wx" });
    fs.accessSync(probe, fs.constants.X_OK);
    const { bavail, bsize } = fs.statfsSync(MEMORY);
    return bavail * bsize > 2 ** 31;
  } catch {
    return false;
  } finally {
    fs.rmSync(probe, { force: true });
  }
}

/** Makes the folder that holds everything of one run. `TMPDIR` picks its place. */
export default function makeRunFolder(project: TestProject) {
  const inMemory = project.config.provide?.quick && !process.env.TMPDIR && memoryWillDo();
  const folder = fs.mkdtempSync(join(inMemory ? MEMORY : tmpdir(), "checkpoint-test-"));
  project.provide("runFolder", fs.realpathSync(folder));
  return () => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
