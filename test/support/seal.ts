import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeEach, inject, vi } from "vitest";
import { isClockMoved, resetClock } from "./clock.js";
import { pathWithCommand, sealedEnvironment } from "./environment.mjs";
import { startGitFromShells } from "./git-from-shell.cjs";
import { SLOW } from "./slow.js";

// Runs before each test file, so that code called in process is sealed off too.
const root = realpathSync(mkdtempSync(join(inject("runFolder"), "file-")));
const outside = { ...process.env };
const sealed = sealedEnvironment(join(root, "home"));
for (const name of Object.keys(process.env)) {
  if (!/^(VITEST|NODE_ENV$|CI$|CHROMIUM$)/.test(name)) delete process.env[name];
}
Object.assign(process.env, sealed, {
  PATH: pathWithCommand(join(root, "bin"), sealed.PATH),
  SCRATCH_ROOT: root,
});

// As in the bundles, isomorphic-git must not find this, which is slow to start for each object.
Reflect.deleteProperty(globalThis, "CompressionStream");
if (inject("quick")) startGitFromShells(inject("runFolder"));

// A clock that `beforeAll` moved must not go back while tests share what it made.
beforeEach(() => (isClockMoved() ? undefined : resetClock));

afterAll(() => {
  // The worker goes on to another file, with the same modules.
  resetClock();
  vi.useRealTimers();
  vi.restoreAllMocks();
  Object.assign(process.env, outside);
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}, SLOW.timeout);
