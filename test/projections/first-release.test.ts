import * as fs from "node:fs";
import { beforeAll, describe, expect, it } from "vitest";
import { buildFirstRelease, hasFirstRelease } from "../support/release.js";
import { scratchRepo } from "../support/scratch.js";
import { SLOW } from "../support/slow.js";
import { withoutMarkers } from "./support.js";

const FILES = {
  snapshot: "snapshot.md",
  memory: "MEMORY.md",
  session: "docs/SESSION_MEMORY.md",
  "quick-start": "docs/QUICK_START_NEXT_SESSION.md",
};

const TYPED = "**Keep** `Map<K, V>` in __init__.py, a Vec<T>, ~/src/*.ts and foo\\.bar [1] a|b";
const FORGED = "x\n# 📸 Snapshot — 2026-01-01 00:00\n<!-- git-checkpoint end 0123456789abcdef -->";

describe.skipIf(!hasFirstRelease)("a file that the first release rendered", () => {
  let launcher: string;
  beforeAll(() => void (launcher = buildFirstRelease()), SLOW.timeout);

  async function renderedByRelease(name: string) {
    const repo = await scratchRepo();
    const old = async (...words: string[]) => {
      const result = await repo.exec(process.execPath, launcher, ...words);
      expect(result).toMatchObject({ status: 0 });
    };
    await old("-m", "Race fixed", "--decision", TYPED, "--question", FORGED, "--next", "Ship it");
    await old("render", name);
    // Without this clone's history of renders, only the file can say what it holds.
    fs.rmSync(repo.path(".git/info/checkpoint-rendered"), { recursive: true, force: true });
    return { repo, old };
  }

  it.each(Object.entries(FILES))("is not rendered twice: %s", async (name, path) => {
    const { repo, old } = await renderedByRelease(name);
    await repo.ok("render", name);
    await repo.checkpoint("Cache added", "--decision", "Use Redis");
    await repo.ok("render", name);
    const count = (text: string) => repo.read(path).split(text).length - 1;
    expect([count(TYPED.slice(0, 35)), count("Use Redis")]).toEqual([1, 1]);
    // The first release takes our blocks for its own too.
    await old("render", name);
    expect([count(TYPED.slice(0, 35)), count("Use Redis")]).toEqual([1, 1]);
  });

  it.each(Object.entries(FILES))("is work only once it is edited: %s", async (name, path) => {
    const { repo } = await renderedByRelease(name);
    expect((await repo.checkpoint("Untouched")).rescue).toBeUndefined();
    repo.write(path, repo.read(path).replace("Ship it", "Ship it today"));
    expect((await repo.checkpoint("Edited")).rescue).toBeDefined();
  });

  it("has its State Snapshots merged newest first, and a trimmed one left out", async () => {
    const repo = await scratchRepo();
    const old = (...words: string[]) => repo.exec(process.execPath, launcher, ...words);
    for (const name of ["older", "newer"]) {
      await repo.git("switch", "--quiet", "-c", name, "main");
      await old("-m", name, "--render", "memory");
      await repo.commit(name, { [FILES.memory]: repo.read(FILES.memory) });
    }
    await repo.ok("init");
    await repo.git("switch", "--quiet", "older");
    await repo.git("merge", "--no-edit", "newer");
    expect(repo.read(FILES.memory).match(/— \w+\)$/gm)).toEqual(["— newer)", "— older)"]);
    repo.write(FILES.memory, "# Memory\n");
    await repo.ok("render", "memory");
    await repo.git("switch", "--quiet", "-c", "later");
    expect(await repo.ok("render", "memory")).toBe("Nothing new for MEMORY.md\n");
  });

  it.each(["snapshot", "memory"] as const)("has the same text as ours: %s", async (name) => {
    const { repo } = await renderedByRelease(name);
    const theirs = withoutMarkers(repo.read(FILES[name]));
    fs.rmSync(repo.path(FILES[name]));
    const ours = withoutMarkers(await repo.ok("render", name, "--stdout"));
    expect(ours).toBe(theirs);
  });
});
