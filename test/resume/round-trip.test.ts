import fc from "fast-check";
import { expect, it } from "vitest";
import { rewind } from "../../src/index.js";
import type { Scratch } from "../support/scratch.js";
import { SLOW } from "../support/slow.js";
import { apply, checkedOut, edits } from "./edits.js";
import { contentsOf, restoreIn, saveIn, statesIn, wipe } from "./support.js";

it(
  "gives back every byte after random edits, a save and a wipe, and can be undone",
  SLOW,
  async () => {
    await fc.assert(
      fc.asyncProperty(edits, edits, fc.boolean(), async (committed, work, autocrlf) => {
        const repo = await checkedOut(committed, autocrlf);
        for (const step of work) await apply(repo, step);
        repo.write("always.txt", "so that there is work\n");
        const before = contentsOf(repo);
        const index = repo.fingerprints(".git", /^(?!index$)/);
        const saved = await saveIn(repo, { title: "Work" });
        expect(repo.fingerprints(".git", /^(?!index$)/)).toEqual(index);
        expect(new Set(Object.values(await statesIn(repo)))).toEqual(new Set(["unchanged"]));

        await wipe(repo);
        await repo.git("gc", "--quiet", "--prune=now");
        const wiped = contentsOf(repo);
        const wipedIndex = repo.fingerprints(".git", /^(?!index$)/);
        const { checkpoint, undo, files } = await restoreIn(repo);
        expect(checkpoint.id).toBe(saved.id);
        expect(files.filter(({ action }) => action === "skipped")).toEqual([]);
        expect(contentsOf(repo)).toEqual(before);
        expect(repo.fingerprints(".git", /^(?!index$)/)).toEqual(wipedIndex);

        await restoreIn(repo, { name: undo as string });
        expect(contentsOf(repo)).toEqual(wiped);
        expect(repo.warnings).toEqual([]);
      }),
      { seed: 5, numRuns: 20, endOnFailure: true },
    );
  },
);

/** Of a committed file's permissions, git knows only the executable bit. */
function treeOf(repo: Scratch) {
  const asGitSees = (text: string) =>
    text.replace(/^100(\d)\d\d/, (_, own) => (Number(own) % 2 ? "executable" : "file"));
  return Object.entries(contentsOf(repo))
    .map(([name, text]) => [name, asGitSees(text)])
    .sort();
}

it(
  "rewinds to the checkpoint's tree after any edits, and its undo gives the later one",
  SLOW,
  async () => {
    const maybe = fc.oneof({ weight: 3, arbitrary: edits }, fc.constant([]));
    const choices = fc.record({ autocrlf: fc.boolean(), commits: fc.boolean() });
    await fc.assert(
      fc.asyncProperty(
        edits,
        maybe,
        edits,
        maybe,
        choices,
        async (base, work, turn, more, chosen) => {
          const repo = await checkedOut(base, chosen.autocrlf);
          for (const step of work) await apply(repo, step);
          const then = treeOf(repo);
          const { id } = await saveIn(repo, { title: "Work" });
          for (const step of turn) await apply(repo, step);
          if (chosen.commits) await repo.commit("Later");
          for (const step of more) await apply(repo, step);
          const later = contentsOf(repo);
          const gits = () => repo.fingerprints(".git", /^(?!index$|HEAD$|refs.heads)/);
          const before = gits();

          const { files, undo } = await rewind(await repo.open(), {
            name: id,
            force: chosen.commits,
          });
          expect(files.filter(({ note }) => note)).toEqual([]);
          expect(treeOf(repo)).toEqual(then);
          if (undo) await restoreIn(repo, { name: undo });
          expect(contentsOf(repo)).toEqual(later);
          expect(gits()).toEqual(before);
          expect(repo.warnings).toEqual([]);
        },
      ),
      { seed: Number(process.env.VITEST_SEED ?? 18), numRuns: 30, endOnFailure: true },
    );
  },
);
