import { chmodSync, rmSync } from "node:fs";
import { expect } from "vitest";
import * as library from "../../src/index.js";
import { storeSize } from "../resume/store.js";
import { contentsOf, restoreIn, saveIn, wipe } from "../resume/support.js";
import { filesOn, holdsContent, scratchTeam } from "../sharing/team.js";
import { LAUNCHER } from "../support/environment.mjs";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { expectCleanFsck, expectKept } from "./checks.js";
import { kill, killsDuring, next } from "./killer.js";
import { publishRequest } from "./publish-request.js";

// The counts add up to 10,000.

const HAND_WRITTEN = "Notes that a person wrote.\n".repeat(4000);

const renderIn = async (repo: Scratch, format) => library.render(await repo.open(), format);
const notOnceIn = (text: string, parts: string[]) =>
  parts.filter((part) => text.split(part).length !== 2);

killsDuring("save", { kills: 4500, batch: 100 }, async () => {
  const repo = await scratchRepo();
  const kept: string[] = [];
  return {
    repo,
    prepare(round) {
      repo.write("work.txt", `round ${round}`);
      return Promise.resolve(["-m", `Save ${round}`, "--response-file", "README.md"]);
    },
    async recover(round, { killed, output }) {
      if (!killed || output.includes("saved to")) kept.push(`Save ${round}`);
      kept.push((await next(() => saveIn(repo, { title: `After ${round}` }))).title);
      rmSync(repo.path("work.txt"));
      await restoreIn(repo);
      expect(repo.read("work.txt")).toBe(`round ${round}`);
    },
    finish: () => expectKept(repo, kept),
  };
});

killsDuring("rewind", { kills: 1000, batch: 50 }, async () => {
  const repo = await scratchRepo();
  const names = Array.from({ length: 30 }, (_, at) => `src/${at % 5}/${at}`);
  await repo.commit("Base", Object.fromEntries(names.map((name) => [name, name])));
  repo.write(names[0], "my work");
  const then = contentsOf(repo);
  const { id } = await saveIn(repo, { title: "Before the turn" });
  let later = then;
  return {
    repo,
    prepare(round) {
      for (const name of names)
        for (const path of [name, `new/${name}`]) repo.write(path, `${round} ${path}`);
      later = contentsOf(repo);
      return Promise.resolve(["rewind", id]);
    },
    async recover(_, { output }) {
      const [, undo] = /To undo this: git checkpoint restore (\w+)$/m.exec(output) ?? [];
      if (undo) await next(() => restoreIn(repo, { name: undo }));
      expect(contentsOf(repo)).toEqual(later);
      await next(async () => library.rewind(await repo.open(), { name: id }));
      expect(contentsOf(repo)).toEqual(then);
    },
  };
});

killsDuring("compaction, beside saves", { kills: 500, batch: 20 }, async (random) => {
  const repo = await scratchRepo();
  const kept = new Map<string, string>();
  const bulk = Array.from({ length: 120_000 }, () => random.next().toString(36)).join("\n");
  const save = async (title: string) => {
    repo.write("work.txt", bulk + title);
    kept.set((await saveIn(repo, { title })).id, title);
  };
  let beside = Promise.resolve();
  return {
    repo,
    async prepare(round) {
      await save(`Before ${round}`);
      // A save in process would be over before the command had started.
      beside = repo.exec(process.execPath, "-e", "0").then(() => save(`Beside ${round}`));
      return ["gc"];
    },
    recover: () => beside,
    async finish() {
      await library.compactRescued(await repo.open());
      expect(storeSize(repo)).toBeLessThan(3 * bulk.length);
      for (const [name, title] of kept) {
        rmSync(repo.path("work.txt"));
        await restoreIn(repo, { name });
        expect(repo.read("work.txt") === bulk + title, title).toBe(true);
      }
    },
  };
});

killsDuring("render", { kills: 1200, batch: 50 }, async (random) => {
  const repo = await scratchRepo();
  const files = { snapshot: "snapshot.md", memory: "MEMORY.md" };
  for (const file of Object.values(files)) repo.write(file, HAND_WRITTEN);
  let before = "";
  const findings: string[] = [];
  return {
    repo,
    async prepare(round) {
      const format = random.pick(Object.keys(files));
      findings.push(`Finding ${round}.`);
      await saveIn(repo, { title: `Entry ${round}`, findings: findings.slice(-1) });
      before = repo.read(files[format]);
      return ["render", format];
    },
    async recover(_, __, [, format]) {
      const left = repo.read(files[format]);
      await next(() => renderIn(repo, format));
      const after = repo.read(files[format]);
      expect(left === before || left === after).toBe(true);
      expect(after).toContain(HAND_WRITTEN);
      expect(notOnceIn(after, findings)).toEqual([]);
    },
    async finish() {
      for (const format of Object.keys(files)) await renderIn(repo, format);
      expect(Object.keys(repo.fingerprints())).toEqual(["MEMORY.md", "README.md", "snapshot.md"]);
    },
  };
});

killsDuring("the merge driver", { kills: 800, batch: 100 }, async () => {
  const repo = await scratchRepo();
  await library.initRepository(await repo.open());
  await repo.git("config", "core.hooksPath", "/dev/null");
  await repo.commit("Notes", { "MEMORY.md": HAND_WRITTEN });
  const findings = ["Found on theirs.", "Found on ours."];
  for (const [at, finding] of findings.entries()) {
    await repo.git("switch", "--quiet", "-c", `side-${at}`, "main");
    await saveIn(repo, { title: `Side ${at}`, findings: [finding] });
    await renderIn(repo, "memory");
    await repo.commit(`Side ${at}`, { "MEMORY.md": repo.read("MEMORY.md") });
  }
  // Only the driver is killed, so this stand-in for Node notes its process id.
  const node = repo.write(
    "../node",
    `#!/bin/sh\necho $$ >../pid\nexec "${process.execPath}" "$@"\n`,
  );
  chmodSync(node, 0o755);
  repo.write(".git/checkpoint-hooks/command", `${node}\n${LAUNCHER}\n`);
  return {
    repo,
    prepare() {
      repo.write("../pid", "");
      return Promise.resolve(["merge", "--no-commit", "side-0"]);
    },
    async run(args, delayMs) {
      let killed = false;
      const timer = setTimeout(() => {
        const pid = Number(repo.read("../pid"));
        killed = pid > 0 && kill(pid);
      }, delayMs);
      const { status, stdout, stderr } = await repo.exec("git", ...args);
      clearTimeout(timer);
      return { killed, status, output: stdout + stderr };
    },
    async recover(_, { status }) {
      const merged = repo.read("MEMORY.md");
      expect([HAND_WRITTEN, ...findings].filter((part) => !merged.includes(part))).toEqual([]);
      // Either the merge is right, or git says that it is unfinished and the file shows where.
      expect(/^<{7}/m.test(merged)).toBe(status !== 0);
      if (status === 0) expect(notOnceIn(merged, findings)).toEqual([]);
      await wipe(repo);
    },
  };
});

killsDuring("publish", { kills: 700, batch: 25 }, async () => {
  const repo = await scratchRepo();
  const kept: string[] = [];
  return {
    repo,
    async prepare(round) {
      const bases = await library.snapshotConversations(await repo.open(), ["stress"]);
      const request = publishRequest(repo.dir, bases.request_headers, `Published ${round}`);
      return ["conversation", "publish", ".", "--request", repo.write("../request.txt", request)];
    },
    async recover(round, { killed }) {
      const { status, error } = await library.recoverConversations(await repo.open());
      expect(error, status).toBeUndefined();
      const findings = await library.validateConversations(await repo.open());
      expect(findings.filter(({ level }) => level === "error")).toEqual([]);
      if (killed) return;
      kept.push(`Published ${round}`);
      expect(repo.read(".scratch/stress/CONVERSATION.md")).toContain(`Published ${round}`);
    },
    finish: () => expectKept(repo, kept),
  };
});

killsDuring("push", { kills: 500, batch: 50 }, async () => {
  const { remote, join } = await scratchTeam();
  const repo = await join("a");
  const kept: string[] = [];
  return {
    repo,
    async prepare(round) {
      kept.push((await repo.save(`Shared ${round}`)).title);
      return ["push"];
    },
    recover: async () => void (await next(() => repo.push())),
    async finish() {
      const fresh = await join("b");
      await fresh.pull();
      for (const clone of [fresh, repo]) await expectKept(clone, kept);
      await expectCleanFsck(remote);
    },
  };
});

killsDuring("push --with-files", { kills: 500, batch: 50 }, async () => {
  const { remote, join } = await scratchTeam();
  const [repo, teammate] = [await join("a"), await join("b")];
  const SECRET = "PASSWORD=found-nowhere-else\n";
  repo.write(".env", SECRET);
  const kept: string[] = [];
  let id = "";
  return {
    repo,
    async prepare(round) {
      repo.write("work.txt", `round ${round}`);
      kept.push(`Shared ${round}`);
      ({ id } = await repo.save(`Shared ${round}`));
      return ["push", "--with-files"];
    },
    async recover(round) {
      await next(() => repo.push({ withFiles: true }));
      expect(await filesOn(remote)).toContain(id);
      await teammate.pull();
      expect(await holdsContent(teammate, `round ${round}`)).toBe(true);
    },
    async finish() {
      for (const clone of [teammate, repo]) await expectKept(clone, kept);
      expect(await remote.git("cat-file", "--batch-all-objects", "--batch")).not.toContain(SECRET);
      // The files travel without ever entering the sender's own store.
      expect(await repo.git("cat-file", "--batch-all-objects", "--batch")).not.toMatch(/^round/m);
      await expectCleanFsck(remote);
    },
  };
});

killsDuring("purge", { kills: 300, batch: 25 }, async () => {
  const repo = await (await scratchTeam()).join("a");
  const kept: string[] = [];
  return {
    repo,
    async prepare(round) {
      await repo.save(`leak-${round}-leak`);
      kept.push((await repo.save(`Innocent ${round}`)).title);
      if (round % 3 === 0) await next(() => repo.push());
      const secret = repo.write("../secret.txt", `leak-${round}-leak`);
      return ["forget", "--purge", "--yes", "--matching", secret];
    },
    async recover(round, { killed }) {
      const matching = `leak-${round}-leak`;
      expect((await repo.titles()).filter((title) => title !== matching)).toEqual(kept.toSorted());
      if (killed) {
        // It answers no when the killed run had already removed every match.
        await next(() => repo.purge({ matching })).catch((error) => {
          if (!(error instanceof library.NegativeAnswer)) throw error;
        });
      }
      expect((await repo.git("log", "--all", "--reflog", "-p")).includes(matching)).toBe(false);
    },
    finish: () => expectKept(repo, kept),
  };
});
