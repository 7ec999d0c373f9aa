import { afterEach, describe, expect, it, vi } from "vitest";
import { parseInterval } from "../../src/actions/hooks/watch.js";
import { checkWork, watchWork } from "../../src/index.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { addRemote, think } from "./support.js";

afterEach(() => void vi.useRealTimers());

async function beatAfter(repo: Scratch, seconds: number) {
  vi.setSystemTime(Date.now() + seconds * 1000);
  return (await checkWork(await repo.open())).result;
}

describe("watch", () => {
  it("saves for a changed file, commit, push, branch or tag, and for nothing else", async () => {
    const repo = await scratchRepo();
    await addRemote(repo);
    await think(repo, "Start");
    const changes = [
      () => repo.write("a", "a\n"),
      () => repo.commit("A", { a: "a\n" }),
      () => repo.git("push", "origin", "main"),
      () => repo.git("branch", "other"),
      () => repo.git("tag", "v1"),
    ];
    for (const change of changes) {
      expect(await beatAfter(repo, 300)).toBe("unchanged");
      await change();
      expect(await beatAfter(repo, 300)).toBe("saved");
    }
  });

  it("never saves within a minute of another save, and does not forget the change", async () => {
    const repo = await scratchRepo();
    await beatAfter(repo, 0);
    await think(repo, "Start");
    await repo.git("tag", "v1");
    expect(await beatAfter(repo, 59)).toBe("waiting");
    expect(await beatAfter(repo, 2)).toBe("saved");
  });

  it("only refreshes the session file when nothing changed", async () => {
    const repo = await scratchRepo();
    await repo.git("config", "checkpoint.render", "session");
    await think(repo, "Start");
    repo.write("a", "a\n");
    expect(await beatAfter(repo, 300)).toBe("saved");
    const [saved, tip] = [
      repo.read("docs/SESSION_MEMORY.md"),
      await repo.git("rev-parse", "refs/checkpoints/log"),
    ];
    expect(await beatAfter(repo, 300)).toBe("unchanged");
    const stamp = (text: string) => /Last Updated.*/.exec(text)?.[0];
    expect(stamp(repo.read("docs/SESSION_MEMORY.md"))).not.toBe(stamp(saved));
    expect(repo.read("docs/SESSION_MEMORY.md")).toContain("No significant changes this period");
    expect(await repo.git("rev-parse", "refs/checkpoints/log")).toBe(tip);
  });

  it("restarts its timer at any save, and stops when told to", async () => {
    const repo = await scratchRepo();
    vi.setSystemTime(Date.now());
    await think(repo, "Just now");
    repo.write("a", "a\n");
    const stop = new AbortController();
    const events = watchWork(await repo.open(), { intervalMs: 10, signal: stop.signal });
    // While the clock stands still, the last save is never an interval old.
    setTimeout(() => vi.setSystemTime(Date.now() + 120_000), 300);
    expect((await events.next()).value).toMatchObject({ result: "saved" });
    stop.abort();
    expect((await events.next()).done).toBe(true);
  });

  it("reads intervals, and refuses what is not one", async () => {
    expect(["90s", "5", "1.5h"].map(parseInterval)).toEqual([90_000, 300_000, 5_400_000]);
    for (const text of ["", "0", "soon", "-1m", "999h"])
      expect(() => parseInterval(text)).toThrow();
    expect(await (await scratchRepo()).json("watch", "--once")).toMatchObject({ result: "saved" });
  });
});
