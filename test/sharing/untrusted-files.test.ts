import { mkdirSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { beforeAll, expect, it } from "vitest";
import { writeChain } from "../../src/git/commit-chain.js";
import { blobId } from "../../src/git/object-format.js";
import { restore } from "../../src/index.js";
import { entryNumber, plant } from "../support/records.js";
import type { Scratch } from "../support/scratch.js";
import { authorKey } from "../support/stored.js";
import { Member, scratchTeam } from "./team.js";

const CONTENT = Buffer.from("from the remote\n");
let remote: Scratch;
let b: Member;
let id: string;
let work: { mode: string; oid: string };

beforeAll(async () => {
  const team = await scratchTeam();
  const a = await team.join("a");
  [remote, b] = [team.remote, await team.join("b", team.remote.dir)];
  await b.git("init", "--quiet", `--separate-git-dir=${b.path("meta")}`);
  b.write("meta/info/exclude", "meta\n");
  await b.git("config", "checkpoint.rescueMaxFiles", "5");
  await b.git("config", "checkpoint.rescueMaxSize", "60");
  await b.git("config", "checkpoint.rescueMaxFileSize", "50");
  ({ id } = await a.save("Half done"));
  await a.push();
  work = { mode: "100644", oid: blobId(await b.open(), CONTENT) };
});

/** Puts a list on the remote as some author's files for the checkpoint, and pulls. */
async function pullList(files: object[], { extra = {}, content = CONTENT, who = "a" } = {}) {
  const repo = await remote.open();
  const list = Buffer.from(JSON.stringify({ format: 1, checkpoint: id, files, ...extra }));
  const commit = await writeChain(repo, null, [
    {
      subject: "Files",
      signature: "A <a@example.com> 0 +0000",
      files: [
        ["files.json", list],
        [blobId(repo, content), content],
      ],
    },
  ]);
  const ref = `refs/checkpoints/files/${authorKey(`${who}@example.com`)}/${id}`;
  await remote.git("update-ref", ref, commit as string);
  b.warnings.length = 0;
  return (await b.pull()).files;
}

const file = (name: string, version = {}) => ({ name, work: { ...work, ...version }, base: null });

it.each([
  "../outside",
  "/absolute",
  ".git/hooks/post-checkout",
  "sub/.GIT/config",
  "git~1/config",
  "\u012egit/config",
  "meta/hooks/post-checkout",
  "a//b",
  "",
])("refuses the name %j", async (name) => {
  expect(await pullList([file("fine"), file(name)])).toBeUndefined();
  expect(b.warnings).toEqual([expect.stringContaining("is not a path inside the work tree")]);
  await expect(restore(await b.open(), { name: id })).rejects.toThrow("holds no files");
});

it("refuses a list that breaks a rule or a limit, and says which", async () => {
  const large = Buffer.alloc(51);
  const many = (count: number) => Array.from({ length: count }, (_, at) => file(`f${at}`));
  const local = await b.git("rev-parse", "HEAD:README.md");
  const cases: [string, ...Parameters<typeof pullList>][] = [
    ["is inside a file or a link", [file("up", { mode: "120000" }), file("up/x")]],
    ["is listed twice", [file("x"), file("x")]],
    ["is malformed", [file("sub", { mode: "160000" })]],
    ["is missing or damaged", [file("x", { oid: local })]],
    ["is another checkpoint's", [file("x")], { extra: { checkpoint: "k".repeat(16) } }],
    ["have format 2", [file("x")], { extra: { format: 2 } }],
    ["rescueMaxFiles", many(6)],
    ["rescueMaxSize", many(4)],
    ["rescueMaxFileSize", [file("x", { oid: blobId(await b.open(), large) })], { content: large }],
  ];
  for (const [reason, ...list] of cases) {
    expect(await pullList(...list)).toBeUndefined();
    expect(b.warnings).toEqual([expect.stringContaining(reason)]);
  }
});

it("never writes through a link, nor with the permissions that a list asks for", async () => {
  mkdirSync(b.path("../outside"));
  symlinkSync("../outside", b.path("out"));
  await pullList([file("out/x"), file("open", { permissions: 0o777 })]);
  expect((await restore(await b.open(), { name: id })).files).toMatchObject([
    { path: "out/x", action: "skipped" },
    { path: "open", action: "restored" },
  ]);
  expect(readdirSync(b.path("../outside"))).toEqual([]);
  expect(statSync(b.path("open")).mode & 0o111).toBe(0);
});

it("takes a checkpoint's files only from its author", async () => {
  expect(await pullList([file("theirs")], { who: "m" })).toBeUndefined();
  const ref = `refs/checkpoints/shared/${authorKey("m@example.com")}`;
  await plant(await remote.open(), ref, [
    entryNumber(1, { id, createdAt: new Date().toISOString() }),
  ]);
  await b.pull();
  await expect(restore(await b.open(), { name: id })).rejects.toThrow("two authors");
});
