import fc from "fast-check";
import { isAbsolute, relative, resolve } from "node:path";
import { expect, it } from "vitest";
import { readParcel } from "../../src/actions/share/files/parcel.js";
import { writeChain } from "../../src/git/commit-chain.js";
import { blobId } from "../../src/git/object-format.js";
import { UserError } from "../../src/index.js";
import { scratchRepo } from "../support/scratch.js";

const ID = "k".repeat(16);
const CONTENTS = ["", "one\n", "../outside"].map((text) => Buffer.from(text));
const MODES = ["100644", "100755", "120000"];
const ODD_PARTS = [
  "",
  ".",
  "..",
  ".git",
  ".GIT ",
  "git~1",
  "\u012e",
  "\0",
  "\u001b[2J",
  "\n",
  "\xff",
];

/** Mostly sound, so that a list gets past the first checks and one fault is judged alone. */
const mostly = (sound: fc.Arbitrary<unknown>, odd: fc.Arbitrary<unknown> = fc.jsonValue()) =>
  fc.oneof({ weight: 25, arbitrary: sound }, odd);

function lists(oids: string[], localOid: string) {
  const part = mostly(fc.constantFrom("a", "b", "c", "d.ts"), fc.constantFrom(...ODD_PARTS));
  const name = fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
  const version = fc.record({
    mode: mostly(fc.constantFrom(...MODES), fc.constantFrom("160000", "040000", 0o100644)),
    oid: mostly(fc.constantFrom(...oids), fc.constantFrom(localOid, "HEAD", "0".repeat(40))),
    permissions: mostly(fc.constantFrom(undefined, 0o600, 0o4755, 0o777, -1)),
    size: fc.integer(),
  });
  const file = fc.record({
    name: mostly(name, fc.oneof(fc.string({ unit: "binary" }), fc.jsonValue())),
    work: mostly(fc.option(version)),
    base: mostly(fc.option(version)),
    staged: fc.option(version, { nil: undefined }),
  });
  const bytes = fc
    .record({
      format: mostly(fc.constant(1)),
      checkpoint: mostly(fc.constant(ID)),
      files: mostly(fc.array(mostly(file), { minLength: 1, maxLength: 3 })),
    })
    .map((list) => Buffer.from(JSON.stringify(list)));
  const garbled = fc
    .tuple(bytes, fc.nat(), fc.nat(8), fc.uint8Array({ maxLength: 4 }))
    .map(([list, place, cut, added]) => {
      const at = place % list.length;
      return Buffer.concat([list.subarray(0, at), added, list.subarray(at + cut)]);
    });
  return fc.oneof({ weight: 5, arbitrary: bytes }, garbled);
}

it("refuses any list of pushed files in words, or takes only safe names and content that came with it", async () => {
  const scratch = await scratchRepo();
  const repo = await scratch.open();
  const blobs = CONTENTS.map((content) => [blobId(repo, content), content] as const);
  const oids = blobs.map(([oid]) => oid);
  const seed = Math.floor(Math.random() * 2 ** 31);
  const cases = fc.sample(lists(oids, await scratch.git("rev-parse", "HEAD:README.md")), {
    numRuns: 600,
    seed,
  });
  // One pack holds them all, which is many times quicker than a commit for each run.
  const drafts = cases.map((list) => ({
    subject: "Files",
    signature: "A <a@example.com> 0 +0000",
    files: [["files.json", list] as const, ...blobs],
  }));
  const tip = await writeChain(repo, null, drafts);
  const commits = (await scratch.git("rev-list", "--reverse", tip)).split("\n");
  let taken = 0;
  for (const [at, commit] of commits.entries()) {
    const which = `seed ${seed}: ${cases[at]}`;
    const parcel = await readParcel(repo, repo, { commit, id: ID }).catch((error: unknown) => {
      expect(error, which).toBeInstanceOf(UserError);
    });
    if (!parcel) continue;
    taken++;
    const names = parcel.files.map(({ name }) => name);
    const written = parcel.files.flatMap(({ name, work }) => (work ? name : []));
    expect(new Set(names).size, which).toBe(names.length);
    for (const { name, work, ...rest } of parcel.files) {
      const path = Buffer.from(name, "latin1").toString();
      expect(relative(repo.root, resolve(repo.root, path)).replaceAll("\\", "/"), which).toBe(
        path.replaceAll("\\", "/"),
      );
      expect(isAbsolute(path) || /(^|\/)(\.\.|\.git *|git~1)(\/|$)|\0/i.test(path), which).toBe(
        false,
      );
      expect(Object.keys(rest), which).toEqual(["base"]);
      if (!work) continue;
      expect(
        written.filter((other) => name.startsWith(`${other}/`)),
        which,
      ).toEqual([]);
      expect(MODES, which).toContain(work.mode);
      expect([undefined, 0o400, 0o500, 0o600, 0o700], which).toContain(work.permissions);
      const content = CONTENTS[oids.indexOf(work.oid)];
      expect(parcel.contents.get(work.oid), which).toEqual(content);
      expect(work.size, which).toBe(content.length);
    }
  }
  expect(taken).toBeGreaterThan(50);
  expect(taken).toBeLessThan(550);
});
