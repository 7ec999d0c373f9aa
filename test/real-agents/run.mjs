// `npm run test:agents`. Arguments that are not among its own flags go to vitest.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { PROJECT, sealedEnvironment } from "../support/environment.mjs";
import { installAgents } from "./install.mjs";
import { namespaceObstacle, runOffline } from "./namespace.mjs";

const FLAGS = ["--keep", "--record", "--required"];
const given = process.argv.slice(2);
const [keep, record, required] = FLAGS.map((flag) => given.includes(flag));
const forVitest = given.filter((word) => !FLAGS.includes(word));

/** A PATH without the folders where a developer's own agents are, but with this Node and git. */
function barePath(folder) {
  mkdirSync(folder);
  symlinkSync(process.execPath, join(folder, "node"));
  const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  symlinkSync(git, join(folder, "git"));
  return [folder, "/usr/bin", "/bin"].join(delimiter);
}

function runStories(root) {
  const env = {
    ...sealedEnvironment(join(root, "home"), { PATH: barePath(join(root, "bin")) }),
    AGENT_PROGRAMS: installAgents(),
    SCRATCH_ROOT: root,
    NO_COLOR: "1",
  };
  const vitest = [process.execPath, join(PROJECT, "node_modules/vitest/vitest.mjs"), "run"];
  const config = ["--config", "test/real-agents/vitest.config.ts"];
  const mode = record ? ["--mode", "record"] : [];
  const options = { env, cwd: PROJECT, stdio: ["ignore", "inherit", "inherit"] };
  return runOffline([...vitest, ...config, ...mode, ...forVitest], options).status ?? 1;
}

const obstacle = namespaceObstacle({ PATH: process.env.PATH });
if (obstacle) {
  console.log(`The real agents did not run, since they need a network namespace: ${obstacle}`);
  process.exitCode = record || required ? 1 : 0;
} else {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "checkpoint-agents-")));
  // Ctrl-C stops vitest and the agents, and this process stays to clean up.
  process.on("SIGINT", () => undefined);
  try {
    process.exitCode = runStories(root);
  } finally {
    if (keep) console.log(`Each story's home, requests and hook calls are kept in ${root}`);
    else rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}
