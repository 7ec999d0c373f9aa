import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { expect, inject, test } from "vitest";
import { storeSize } from "../resume/store.js";
import { contentsOf, restoreIn } from "../resume/support.js";
import { LAUNCHER } from "../support/environment.mjs";
import { seeded } from "../support/random.mjs";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { expectCleanFsck, expectKept } from "./checks.js";
import { publishRequest } from "./publish-request.js";

const KILLS_EACH = inject("short") ? 6 : 100;
const HAND_WRITTEN = "Notes that a person wrote.\n".repeat(4000);
const random = seeded(inject("seed"));

/** Runs the command and kills it after a delay, with its children or alone. */
function runAndKill(repo: Scratch, args: string[], delayMs: number) {
  const started = performance.now();
  const child = spawn(process.execPath, [LAUNCHER, ...args], {
    cwd: repo.dir,
    env: repo.env,
    detached: true,
  });
  const target = random.next() < 0.5 ? -child.pid : child.pid;
  const timer = setTimeout(() => process.kill(target, "SIGKILL"), delayMs);
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (chunk) => (output += chunk));
  child.on("exit", () => clearTimeout(timer));
  return new Promise<{ status: number | null; output: string; ms: number }>((done) =>
    child.on("close", (status) => done({ status, output, ms: performance.now() - started })),
  );
}

/** The next command works, at worst after the remedy that it names for a lock. */
async function runNext(repo: Scratch, args: string[]) {
  for (let attempt = 0; ; attempt++) {
    const { status, stdout, stderr } = await repo.run(...args);
    const [, lock] = /'([^']+\.lock)'.*remove/.exec(stderr) ?? [];
    if (!lock || attempt === 3) return expect(status, stdout + stderr).toBe(0);
    rmSync(lock, { force: true });
  }
}

interface Victim {
  /** Sets up one round and gives the command to kill. */
  prepare(round: number): Promise<string[]>;
  /** Checks what a kill left, and runs the next command. */
  recover(round: number, args: string[], acknowledged: boolean, output: string): Promise<void>;
}

/** Goes on until enough kills have landed on a running command. */
async function killRepeatedly(repo: Scratch, { prepare, recover }: Victim) {
  let [kills, typicalMs] = [0, 0];
  for (let round = 0; kills < KILLS_EACH; round++) {
    expect(round, "the kills keep missing").toBeLessThan(KILLS_EACH * 6);
    const args = await prepare(round);
    // Node's own start is the first third, and nothing is written then.
    const delayMs = round % 20 === 0 ? 60_000 : typicalMs * (0.3 + 0.75 * random.next());
    const { status, output, ms } = await runAndKill(repo, args, delayMs);
    if (status === null) kills++;
    else expect(status, output).toBe(0);
    if (status === 0) typicalMs = ms;
    await recover(round, args, status === 0 || output.includes("saved to"), output);
  }
  await expectCleanFsck(repo);
}

async function withRemote() {
  const repo = await scratchRepo();
  await repo.git("init", "--quiet", "--bare", "../remote.git");
  await repo.git("remote", "add", "origin", repo.path("../remote.git"));
  return repo;
}

const posixTest = test.skipIf(process.platform === "win32");

posixTest("kills during save", async () => {
  const repo = await scratchRepo();
  const kept: string[] = [];
  await killRepeatedly(repo, {
    async prepare(round) {
      repo.write("work.txt", `round ${round}`);
      return ["-m", `Save ${round}`, "--response-file", "README.md"];
    },
    async recover(round, _, acknowledged) {
      await runNext(repo, ["-m", `After ${round}`]);
      kept.push(`After ${round}`, ...(acknowledged ? [`Save ${round}`] : []));
      rmSync(repo.path("work.txt"));
      await repo.ok("restore");
      expect(repo.read("work.txt")).toBe(`round ${round}`);
    },
  });
  await expectKept(repo, kept);
});

posixTest("kills during rewind", async () => {
  const repo = await scratchRepo();
  const names = Array.from({ length: 60 }, (_, at) => `src/${at % 5}/${at}`);
  await repo.commit("Base", Object.fromEntries(names.map((name) => [name, name])));
  repo.write(names[0], "my work");
  const then = contentsOf(repo);
  const { id } = await repo.checkpoint("Before the turn");
  let later = then;
  await killRepeatedly(repo, {
    prepare(round) {
      for (const name of names)
        for (const path of [name, `new/${name}`]) repo.write(path, `${round} ${path}`);
      later = contentsOf(repo);
      return Promise.resolve(["rewind", id]);
    },
    async recover(_, args, __, output) {
      const [, undo] = /To undo this: git checkpoint (.+)/.exec(output) ?? [];
      if (undo) await runNext(repo, undo.split(" "));
      expect(contentsOf(repo)).toEqual(later);
      await runNext(repo, args);
      expect(contentsOf(repo)).toEqual(then);
    },
  });
});

posixTest("kills during compaction, beside saves", async () => {
  const repo = await scratchRepo();
  const kept = new Map<string, string>();
  const bulk = Array.from({ length: 120_000 }, () => random.next().toString(36)).join("\n");
  const save = async (text: string) => {
    repo.write("work.txt", bulk + text);
    kept.set((await repo.checkpoint(text)).id, bulk + text);
  };
  let beside = Promise.resolve();
  await killRepeatedly(repo, {
    async prepare(round) {
      await save(`Before ${round}`);
      beside = save(`Beside ${round}`);
      return ["gc"];
    },
    recover: () => beside,
  });
  await runNext(repo, ["gc"]);
  expect(storeSize(repo)).toBeLessThan(3 * bulk.length);
  for (const [name, content] of kept) {
    await restoreIn(repo, { name });
    expect(repo.read("work.txt") === content, name).toBe(true);
  }
});

posixTest("kills during render", async () => {
  const repo = await scratchRepo();
  const files = { snapshot: "snapshot.md", memory: "MEMORY.md" };
  for (const file of Object.values(files)) repo.write(file, HAND_WRITTEN);
  let before = "";
  const titles: string[] = [];
  await killRepeatedly(repo, {
    async prepare(round) {
      const projection = random.pick(Object.keys(files));
      await repo.ok("-m", `Entry ${round}`, "--finding", `Finding ${round}.`);
      titles.push(`Finding ${round}.`);
      before = repo.read(files[projection]);
      return ["render", projection];
    },
    async recover(_, args) {
      const left = repo.read(files[args[1]]);
      await runNext(repo, args);
      const after = repo.read(files[args[1]]);
      expect(left === before || left === after).toBe(true);
      expect(after).toContain(HAND_WRITTEN);
      expect(titles.filter((title) => after.split(title).length !== 2)).toEqual([]);
    },
  });
  expect(Object.keys(repo.fingerprints())).toEqual(["MEMORY.md", "README.md", "snapshot.md"]);
});

posixTest("kills during publish", async () => {
  const repo = await scratchRepo();
  const kept: string[] = [];
  await killRepeatedly(repo, {
    async prepare(round) {
      const bases = JSON.parse(
        await repo.ok("conversation", "snapshot", ".", "--conversation", "stress"),
      );
      const request = publishRequest(repo.dir, bases.request_headers, `Published ${round}`);
      return ["conversation", "publish", ".", "--request", repo.write("../request.txt", request)];
    },
    async recover(round, _, acknowledged) {
      await runNext(repo, ["conversation", "recover", "."]);
      await repo.ok("conversation", "validate", ".");
      if (!acknowledged) return;
      kept.push(`Published ${round}`);
      expect(repo.read(".scratch/stress/CONVERSATION.md")).toContain(`Published ${round}`);
    },
  });
  await expectKept(repo, kept);
});

posixTest("kills during push", async () => {
  const repo = await withRemote();
  const kept: string[] = [];
  await killRepeatedly(repo, {
    async prepare(round) {
      kept.push((await repo.checkpoint(`Shared ${round}`)).title);
      return ["push"];
    },
    recover: (_, args) => runNext(repo, args),
  });
  await repo.git("clone", "--quiet", "../remote.git", "../fresh");
  await repo.at("../fresh").ok("pull");
  await expectKept(repo.at("../fresh"), kept);
  await expectKept(repo, kept);
  await expectCleanFsck(repo.at("../remote.git"));
});

posixTest("kills during purge", async () => {
  const repo = await withRemote();
  const kept: string[] = [];
  await killRepeatedly(repo, {
    async prepare(round) {
      await repo.checkpoint(`leak-${round}-leak`);
      kept.push((await repo.checkpoint(`Innocent ${round}`)).title);
      if (round % 3 === 0) await runNext(repo, ["push"]);
      return [
        "forget",
        "--purge",
        "--yes",
        "--matching",
        repo.write("../secret.txt", `leak-${round}-leak`),
      ];
    },
    async recover(round, args, acknowledged) {
      await expectKept(repo, kept);
      // It exits 1 when the killed run had already removed every match.
      if (!acknowledged) expect([0, 1]).toContain((await repo.run(...args)).status);
      expect(
        (await repo.git("log", "--all", "--reflog", "-p")).includes(`leak-${round}-leak`),
      ).toBe(false);
    },
  });
  await expectKept(repo, kept);
});
