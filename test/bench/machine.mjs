import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync } from "node:fs";
import { cpus, tmpdir, totalmem } from "node:os";
import { delimiter, join } from "node:path";
import { PROJECT, sealedEnvironment } from "../support/environment.mjs";

// BENCH_DIR keeps the repositories between runs, which saves minutes while tuning.
export const ROOT =
  process.env.BENCH_DIR ?? realpathSync(mkdtempSync(join(tmpdir(), "checkpoint-bench-")));

const prefix = join(ROOT, "prefix");
// The sealed environment also leaves out NODE_EXTRA_CA_CERTS, which slows every start of Node.
const sealed = sealedEnvironment(join(ROOT, "home"));
export const HOME = sealed.HOME;
const env = {
  ...sealed,
  // Git would stop waiting for a slow hook, and so hide it.
  GIT_CHECKPOINT_HOOK_WAIT: "120",
  PATH: join(prefix, "bin") + delimiter + sealed.PATH,
};

export function installPackage() {
  mkdirSync(prefix, { recursive: true });
  const npm = (...args) =>
    execFileSync("npm", [...args, "--silent"], { cwd: PROJECT, encoding: "utf8" });
  const tarball = npm("pack", "--pack-destination", ROOT).trim().split("\n").at(-1);
  npm("install", "--global", "--prefix", prefix, join(ROOT, tarball));
}

/** Runs a program that must succeed. Returns its output and how long it took. */
export function run(cwd, [program, ...args], input) {
  const start = performance.now();
  const result = spawnSync(program, args, {
    cwd,
    env,
    input,
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  const ms = performance.now() - start;
  if (result.status !== 0)
    throw new Error(`${program} ${args.join(" ")}: ${result.error ?? result.stderr}`);
  return { ms, stdout: result.stdout.trim() };
}

export const git = (cwd, ...args) => run(cwd, ["git", ...args]).stdout;
export const isInstalled = (program) => !spawnSync(program, ["--version"], { env }).error;

/** Like `run`, with the peak memory of the largest process in MB. That needs GNU time. */
export function runMeasured(cwd, command, input) {
  if (process.platform !== "linux" || !existsSync("/usr/bin/time"))
    return { ...run(cwd, command, input), mb: NaN };
  const report = join(ROOT, "memory.txt");
  const result = run(cwd, ["/usr/bin/time", "-f", "%M", "-o", report, ...command], input);
  return { ...result, mb: (Number(readFileSync(report, "utf8")) * 1024) / 1e6 };
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export function describeMachine() {
  const memory = Math.round(totalmem() / 2 ** 30);
  return `${cpus().length} × ${cpus()[0].model}, ${memory} GiB, ${process.platform}, Node ${process.version}, ${git(ROOT, "version")}`;
}

export function printTable(header, rows) {
  for (const cells of [header, header.map(() => "---"), ...rows])
    console.log(`| ${cells.join(" | ")} |`);
  console.log();
}
