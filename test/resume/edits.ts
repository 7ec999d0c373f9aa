import * as fs from "node:fs";
import fc from "fast-check";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { contentsOf, wipe } from "./support.js";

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
export const edits = fc.array(edit, { minLength: 3, maxLength: 12 });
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

export async function apply(repo: Scratch, step: Edit) {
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

/** A repository whose last commit has some edits. */
export async function checkedOut(committed: Edit[], autocrlf: boolean) {
  const repo = await scratchRepo();
  await repo.git("config", "core.autocrlf", String(autocrlf));
  for (const step of committed) await apply(repo, step);
  await repo.git("add", "--all");
  await repo.commit("Base");
  // Start from what a checkout gives, since git keeps neither permissions nor line ends.
  for (const path of fs.readdirSync(repo.dir)) if (path !== ".git") makeRoom(repo, path);
  await wipe(repo);
  return repo;
}
