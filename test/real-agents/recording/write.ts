import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { release } from "node:os";
import { dirname, join, relative } from "node:path";
import { expect } from "vitest";
import { PROJECT } from "../../support/environment.mjs";
import { NEUTRAL, RECORDINGS, slug } from "../../support/recordings.js";
import type { Driver } from "../drivers/driver.js";
import type { HookCall } from "../hook-calls.js";
import { PACKAGES } from "../install.mjs";
import { SUMMARY } from "../mock/model.js";
import { strings } from "../run-result.js";
import { WORK } from "../scripts.js";
import { TEST_FAILURE, type World } from "../world.js";
import { cutter } from "./cut.js";
import { dumpDatabase } from "./dump.js";

const AGENT_VARIABLE = /^(AI_AGENT$|AGENT$|CLAUDE|CODEX_|COPILOT_|GEMINI_|OPENCODE|PI_)/;
const OF_ONE_PROCESS = /TOKEN|KEY|SOCKET|PID|ROOT|DIST_DIR|NOTES_DIR|COREDUMP/;

const jsonLines = (values: unknown[]) => values.map((v) => `${JSON.stringify(v)}\n`).join("");

/** Keeps the world's one session under fixtures/agents/. test/support/recordings.ts reads it. */
export async function writeRecording(world: World, agent: Driver, name: string) {
  const calls = world.hookCalls();
  const briefs = calls.flatMap(({ output }) => strings(JSON.parse(output)));
  const cut = cutter([...Object.values(WORK), TEST_FAILURE, SUMMARY, ...briefs]);
  const { foldDatabase, marker, todos } = agent.transcripts;
  if (foldDatabase) await world.exec(agent, foldDatabase);
  const paths = world.transcripts(agent).filter((path) => !path.endsWith("-wal"));
  expect(paths).toHaveLength(1);
  const bytes = readFileSync(paths[0]);
  const records = () => bytes.toString().trimEnd().split("\n");

  const { name: packageName, version } = PACKAGES[agent.name];
  const transcript = relative(world.repo.home, paths[0]);
  const beside = (file: string) => readFileSync(join(dirname(paths[0]), file));
  const markers = marker && { [marker]: beside(marker).toString() };
  const about = { package: packageName, version, transcript, markers, todos };
  const files = {
    "recording.json": `${JSON.stringify(about, null, 2)}\n`,
    "hooks.jsonl": jsonLines(
      calls.map((call) => ({
        args: call.args,
        env: addedVariables(call, agent),
        lines: foldDatabase ? undefined : (call.lineCounts[paths[0]] ?? 0),
        payload: cut(JSON.parse(call.input)),
      })),
    ),
    ...(foldDatabase
      ? { "transcript.sql": await dumpDatabase(bytes, cut) }
      : { "transcript.jsonl": jsonLines(records().map((line) => cut(JSON.parse(line)))) }),
    ...(todos && { "todos.sql": await dumpDatabase(beside(todos), cut) }),
  };
  const folder = join(RECORDINGS, agent.name, name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const [file, text] of Object.entries(files)) {
    writeFileSync(join(folder, file), withNeutralPaths(text, world));
  }
}

/** The variables by which the agent tells its hooks about itself. */
function addedVariables({ env }: HookCall, agent: Driver) {
  const given = agent.env("", "");
  return Object.fromEntries(
    Object.entries(env)
      .filter(([name]) => AGENT_VARIABLE.test(name) && !OF_ONE_PROCESS.test(name))
      .filter(([name]) => !(name in given))
      .sort(),
  );
}

function withNeutralPaths(text: string, { root, repo }: World) {
  const replacements = [
    [repo.dir, NEUTRAL.project],
    [repo.home, NEUTRAL.home],
    [repo.env.TMPDIR, "/tmp"],
    [root, NEUTRAL.home],
    [dirname(root), NEUTRAL.home],
    [dirname(process.env.AGENT_PROGRAMS as string), "/usr/lib/node_modules"],
    [PROJECT, "/usr/lib/node_modules/git-checkpoint/"],
  ];
  const neutral = replacements.reduce(
    // Some agents give a path without its first slash, or make a folder's name of it.
    (rest, [from, to]) =>
      rest.replaceAll(from.slice(1), to.slice(1)).replaceAll(slug(from), slug(to)),
    text,
  );
  expect(neutral.match(/.{0,40}checkpoint-agents-.{0,40}/g), "scratch paths").toBeNull();
  return neutral.replaceAll(release(), "6.1.0");
}
