import { rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { hookedRepo, NO_HOOKS, prune, reasons, work } from "../hooks/support.js";
import type { Scratch } from "../support/scratch.js";

const editing = (script: string) => ({
  env: { GIT_SEQUENCE_EDITOR: `sed -i.old ${script}`, GIT_EDITOR: "true" },
});
const NO_EDITOR = { env: { GIT_EDITOR: "true" } };

/** A branch with a commit for each title. Only "Clash" changes the line that main has changed. */
async function diverged(titles: string[], upstream = "theirs\n") {
  const repo = await hookedRepo({ shared: "base\n" });
  await repo.git("switch", "--quiet", "--create", "feature");
  for (const title of titles)
    await work(repo, title, title === "Clash" ? { shared: "ours\n" } : { [title]: `${title}\n` });
  await repo.git("switch", "--quiet", "main");
  repo.write("shared", upstream);
  repo.write("other", "other\n");
  await repo.git("add", ".");
  await repo.git("commit", "--quiet", "-m", "Upstream", NO_HOOKS);
  await repo.git("switch", "--quiet", "feature");
  return repo;
}

async function stopAt(repo: Scratch, ...args: Parameters<Scratch["git"]>) {
  expect((await repo.exec("git", "rebase", ...args)).status).toBe(1);
}

async function resolveConflict(repo: Scratch) {
  repo.write("shared", "resolved\n");
  await repo.git("add", "shared");
}

describe.each(["--merge", "--apply"])("rebase %s", (backend) => {
  it("ties a skipped commit neither to upstream nor to the commit before", async () => {
    for (const titles of [
      ["Clash", "After"],
      ["Before", "Clash", "After"],
    ]) {
      const repo = await diverged(titles);
      await stopAt(repo, backend, "main");
      await repo.git("rebase", "--skip");
      expect(await reasons(repo, ".")).toEqual(
        titles.flatMap((title) => (title === "Clash" ? [] : `${title}: linked`)).sort(),
      );
    }
  });

  it("carries a commit whose conflict was resolved", async () => {
    const repo = await diverged(["Before", "Clash"]);
    await stopAt(repo, backend, "main");
    await resolveConflict(repo);
    await repo.git("rebase", "--continue", NO_EDITOR);
    expect(await reasons(repo, "HEAD")).toEqual(["Clash: linked"]);
  });

  it("drops the ties of a commit whose change is upstream already", async () => {
    const repo = await diverged(["Before", "Clash"], "ours\n");
    await repo.git("rebase", "--quiet", backend, "main");
    expect(await reasons(repo, ".")).toEqual(["Before: linked"]);
  });
});

describe("rebase --interactive", () => {
  it("ties a dropped commit to nothing, then or in a later squash", async () => {
    const repo = await diverged(["Before", "Dropped", "After"]);
    await repo.git("rebase", "--interactive", "HEAD~3", editing("2s/^pick/drop/"));
    expect(await reasons(repo, ".")).toEqual(["After: linked", "Before: linked"]);
    await prune(repo);
    expect(await reasons(repo, ".")).toEqual(["After: linked", "Before: linked"]);
    await repo.git("switch", "--quiet", "main");
    await repo.git("merge", "--quiet", "--squash", "feature");
    await repo.git("commit", "--quiet", "-m", "Squash", NO_HOOKS);
    expect(await reasons(repo, "HEAD")).toEqual([
      "After: combined-patch-id",
      "Before: combined-patch-id",
    ]);
  });

  it("does not hand a dropped commit's checkpoint to its rewritten parent", async () => {
    const repo = await diverged(["Before", "Dropped"]);
    await repo.git("rebase", "--interactive", "main", editing("2d"));
    expect(await reasons(repo, ".")).toEqual(["Before: linked"]);
  });

  it("tells a fixup that was skipped from one that was made", async () => {
    const repo = await diverged(["Before", "Clash", "After"]);
    await stopAt(repo, "--interactive", "main", editing("2,3s/^pick/fixup/"));
    await repo.git("rebase", "--skip");
    expect(await reasons(repo, "HEAD")).toEqual(["After: linked", "Before: linked"]);
  });

  it.each([[[]], [["commit", "--quiet", "--amend"]]])(
    "carries a squash that stopped on a conflict, ended with %j",
    async (command) => {
      const repo = await diverged(["Before", "Clash"]);
      await stopAt(repo, "--interactive", "main", editing("2s/^pick/squash/"));
      repo.write("shared", "theirs\nours\n");
      await repo.git("add", "shared");
      if (command.length > 0) await repo.git(...command, NO_EDITOR);
      await repo.git("rebase", "--continue", NO_EDITOR);
      expect(await reasons(repo, "HEAD")).toEqual(["Before: linked", "Clash: linked"]);
    },
  );

  it("carries a conflict that the user commits by hand", async () => {
    const repo = await diverged(["Clash"]);
    await stopAt(repo, "--interactive", "main", editing("s/x/x/"));
    await resolveConflict(repo);
    await repo.git("commit", "--quiet", "-m", "In other words");
    await repo.git("rebase", "--continue");
    expect(await reasons(repo, "HEAD")).toEqual(["Clash: linked"]);
  });

  it("does not hand an edited commit's checkpoint to one inserted after it", async () => {
    const repo = await diverged(["Edited"]);
    await repo.git("rebase", "--interactive", "main", editing("s/^pick/edit/"));
    await repo.commit("Inserted", { inserted: "new\n" });
    await repo.git("rebase", "--continue");
    expect(await reasons(repo, "HEAD")).toEqual([]);
    expect(await reasons(repo, "HEAD~")).toEqual([expect.stringMatching(/^Edited/)]);
  });

  it("goes by content where git keeps no reflog", async () => {
    const repo = await diverged(["Before", "Folded", "Clash"]);
    await repo.git("config", "core.logAllRefUpdates", "false");
    rmSync(repo.path(".git/logs"), { recursive: true });
    await stopAt(repo, "--interactive", "main", editing("2s/^pick/fixup/"));
    await repo.git("rebase", "--skip");
    expect(await reasons(repo, ".")).toEqual(["Before: linked", "Folded: linked"]);
  });
});
