import * as fs from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { contentsOf, restoreIn, saveIn, statesIn, wipe } from "./support.js";

// Some names are above others, so that files and folders take each other's places.
const NAMES = ["a.txt", "b.bin", "src", "src/c.ts", "src/deep/d.ts", "-n é\t'q\"\n*.md", "x/y"];
const name = fc.constantFrom(...NAMES);
const bytes = fc.oneof(
  fc.uint8Array({ maxLength: 200 }).map((array) => Buffer.from(array)),
  fc.constantFrom("", "one\r\ntwo\r\n", "one\ntwo", "mixed\r\nends\n").map((s) => Buffer.from(s)),
);
const edit = fc.oneof(
  { weight: 4, arbitrary: fc.record({ do: fc.constant("write" as const), name, bytes }) },
  fc.record({ do: fc.constant("delete" as const), name }),
  fc.record({ do: fc.constant("chmod" as const), name, mode: fc.constantFrom(0o755, 0o700) }),
  fc.record({ do: fc.constant("link" as const), name, to: fc.constantFrom("a.txt", "..", "x") }),
  fc.record({ do: fc.constant("move" as const), name, to: name }),
  fc.record({ do: fc.constant("stage" as const) }),
);
type Edit = typeof edit extends fc.Arbitrary<infer Value> ? Value : never;

/** Clears a path, and whatever is not a folder above it. */
function makeRoom(repo: Scratch, path: string) {
  const parts = path.split("/");
  for (let depth = 1; depth < parts.length; depth++) {
    const above = repo.path(...parts.slice(0, depth));
    if (fs.lstatSync(above, { throwIfNoEntry: false })?.isDirectory() === false) fs.rmSync(above);
    fs.mkdirSync(above, { recursive: true });
  }
  fs.rmSync(repo.path(path), { recursive: true, force: true });
  return repo.path(path);
}

async function apply(repo: Scratch, step: Edit) {
  if (step.do === "stage") return void (await repo.git("add", "--all"));
  const found = contentsOf(repo)[Buffer.from(step.name).toString("latin1")];
  const isFile = found?.startsWith("100");
  if (step.do === "write") fs.writeFileSync(makeRoom(repo, step.name), step.bytes);
  if (step.do === "link") fs.symlinkSync(step.to, makeRoom(repo, step.name));
  if (step.do === "delete" && found) fs.unlinkSync(repo.path(step.name));
  if (step.do === "chmod" && isFile) fs.chmodSync(repo.path(step.name), step.mode);
  if (step.do === "move" && isFile) {
    const content = repo.bytes(step.name);
    fs.unlinkSync(repo.path(step.name));
    fs.writeFileSync(makeRoom(repo, step.to), content);
  }
}

it("gives back every byte after random edits, a save and a wipe, and can be undone", async () => {
  const edits = fc.array(edit, { minLength: 3, maxLength: 12 });
  await fc.assert(
    fc.asyncProperty(edits, edits, fc.boolean(), async (committed, work, autocrlf) => {
      const repo = await scratchRepo();
      await repo.git("config", "core.autocrlf", String(autocrlf));
      for (const step of committed) await apply(repo, step);
      await repo.git("add", "--all");
      await repo.commit("Base");
      // Start from what a checkout gives, since git keeps neither permissions nor line ends.
      for (const path of fs.readdirSync(repo.dir)) if (path !== ".git") makeRoom(repo, path);
      await wipe(repo);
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
});
