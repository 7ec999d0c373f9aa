import { readdirSync, statSync, utimesSync } from "node:fs";
import { sep } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { STORES } from "../../src/stores/list.js";
import type { Store } from "../../src/stores/store.js";
import { scratchTeam, type Member } from "../sharing/team.js";
import { plant } from "../support/records.js";
import type { Scratch } from "../support/scratch.js";
import { SLOW } from "../support/slow.js";

const SECRET = "opensesame";
const LOG = "refs/checkpoints/log";

// Our refs and objects are git's files, and so are the hooks, settings and patterns that we edit.
const GITS_OWN =
  /^(objects\/|refs\/|logs\/|hooks\/|info\/(attributes|exclude|refs)$|([A-Z_]+|config|description|index|packed-refs|commondir|gitdir)$)/;
const IN_WORKTREE = /^worktrees\/[^/]+\//;

function ourFiles(repo: Scratch) {
  return (readdirSync(repo.path(".git"), { recursive: true }) as string[])
    .map((name) => name.replaceAll(sep, "/"))
    .filter((name) => !GITS_OWN.test(name.replace(IN_WORKTREE, "")))
    .filter((name) => statSync(repo.path(".git", name)).isFile());
}

/** Reads the declared paths without the code under test. */
function storeOf(file: string) {
  return Object.entries<Store>(STORES).find(([, { path, perWorktree }]) => {
    const pattern = path.replaceAll(".", "\\.").replace("*", "[^/]+");
    const name = perWorktree ? file.replace(IN_WORKTREE, "") : file;
    return new RegExp(`^${pattern}${path.endsWith("/") ? "" : "$"}`).test(name);
  })?.[0];
}

const holdingSecret = (repo: Scratch) =>
  ourFiles(repo).filter((file) => repo.bytes(`.git/${file}`).includes(SECRET));

/** Only a long history is cached. */
async function addLongHistory(repo: Scratch) {
  const commit = (subject: string) =>
    `commit refs/heads/main\ncommitter A <a@example.com> 1700000000 +0000\ndata <<END\n${subject}\nEND\n`;
  const rest = Array.from({ length: 320 }, (_, at) => commit(`Step ${at}`));
  const input = `${commit(`Log in with ${SECRET}`)}from refs/heads/main^0\n${rest.join("")}`;
  await repo.git("fast-import", "--quiet", { input });
}

async function squashABranch(repo: Scratch) {
  await repo.git("switch", "--quiet", "-c", "topic");
  await repo.commit(`Try ${SECRET}`, { "topic.txt": "topic\n" });
  await repo.checkpoint("Chose a way", "--decision", "Keep one token");
  await repo.git("switch", "--quiet", "main");
  await repo.git("merge", "--quiet", "--squash", "topic");
  await repo.commit("Squash the topic");
  await repo.ok("decisions");
  await repo.ok("why", "topic.txt");
}

async function runAnAgent(repo: Scratch) {
  await repo.git("config", "checkpoint.agentPrompt", "true");
  const session = { session_id: "one", cwd: repo.dir, permission_mode: "default" };
  const hook = (event: string, payload: object) =>
    repo.ok("hook", event, { input: JSON.stringify({ ...session, ...payload }) });
  await hook("start", { hook_event_name: "SessionStart", source: "startup" });
  await hook("prompt", { hook_event_name: "UserPromptSubmit", prompt: "Go on" });
  await hook("compact", { hook_event_name: "PreCompact", trigger: "manual" });
  await hook("turn", { hook_event_name: "Stop", last_assistant_message: `It is ${SECRET}.` });
}

/** Only a folder with many transcripts, which has not just changed, is cached. */
function addManyTranscripts(repo: Scratch) {
  const folder = `${repo.home}/.codex/sessions/${new Date().toISOString().slice(0, 10).replaceAll("-", "/")}`;
  for (let at = 0; at < 60; at++) repo.write(`${folder}/rollout-${at}.jsonl`, "{}\n");
  utimesSync(folder, new Date(), new Date(Date.now() - 60_000));
}

let repo: Member;

beforeAll(async () => {
  const { join } = await scratchTeam();
  const teammate = await join("b");
  repo = await join("a");
  repo.env.GIT_CHECKPOINT_HOOK_WAIT = "120";
  await addLongHistory(repo);
  await repo.ok("init", "--agent", "claude");
  await squashABranch(repo);

  repo.write("notes.txt", `${SECRET}\n`);
  const { id } = await repo.checkpoint(`Found ${SECRET}`, "--question", "Who else has it?");
  await repo.ok("amend", id, "--finding", `${SECRET} is in the notes`);
  await repo.checkpoint("Named it", "--conversation", "leak", "--next", "Revoke it");
  for (const format of ["snapshot", "memory", "session", "conversations"]) {
    await repo.ok("render", format);
  }
  const editor = { env: { GIT_EDITOR: `echo ${SECRET} >` } };
  await repo.run("-e", "--resolve", "no such question", editor);
  await repo.ok("export", "../backup.bundle");
  await repo.ok("import", "../backup.bundle");
  await repo.run("restore", id);
  await repo.ok("search", SECRET);
  addManyTranscripts(repo);
  await repo.ok("resume");
  await repo.ok("status", "--all");

  await repo.push({ withFiles: true, paths: ["notes.txt"] });
  await teammate.pull();
  await teammate.checkpoint("Asked around", "--resolve", "Who else has it?");
  await teammate.push();
  await repo.ok("pull");
  await repo.ok("status");

  await repo.git("worktree", "add", "--quiet", "../linked");
  const linked = repo.at("../linked");
  await linked.ok("init", "--agent", "gemini");
  await linked.ok("watch", "--once");

  await plant(await repo.open(), LOG, [`not JSON: ${SECRET}`]);
  await repo.run("doctor", "--fix");
  await runAnAgent(repo);
  repo.write(".git/checkpoint/hook-failures/post-commit.failed", `cannot read ${SECRET}`);
}, SLOW.timeout);

it("keeps no file under the git directory that belongs to no store", () => {
  const files = ourFiles(repo);
  expect(files.filter((file) => !storeOf(file))).toEqual([]);
  // A new store fails here until the steps above make use of it.
  const unused = Object.keys(STORES).filter((name) => !files.map(storeOf).includes(name));
  expect(unused).toEqual([
    "rescueOfUser",
    "lostTips",
    "patchIds",
    "writers",
    "agentBriefsLock",
    "agentPromptsLock",
    "renderLocks",
  ]);
});

it("leaves a purged text in no store, and deletes no data that never held it", async () => {
  repo.write(".git/checkpoint/.history.checkpoint-tmp-host-1-abc", SECRET);
  expect(holdingSecret(repo).map(storeOf)).toEqual(
    expect.arrayContaining(["rescue", "spool", "damaged", "hookFailures", "index", "history"]),
  );
  const untouched = ourFiles(repo).filter(
    (file) => STORES[storeOf(file) as keyof typeof STORES]?.purge === "none",
  );

  await repo.ok("forget", "--purge", "--matching", "-", "--yes", { input: SECRET });

  expect(holdingSecret(repo)).toEqual([]);
  expect(ourFiles(repo)).toEqual(expect.arrayContaining(untouched));
  expect(ourFiles(repo).filter((file) => !storeOf(file))).toEqual([]);
});
