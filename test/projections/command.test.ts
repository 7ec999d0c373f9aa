import fc from "fast-check";
import { expect, it } from "vitest";
import { markBlock, renderedRanges } from "../../src/formats/markers.js";
import { updateFile } from "../../src/formats/update.js";
import { scratchFolder } from "../support/scratch.js";
import { project } from "./support.js";

it.each(["snapshot", "memory", "session"])("checks and prints %s without writing", async (name) => {
  const { files, save } = await project();
  await save({ title: "Race fixed" });
  const before = files.fingerprints();
  expect(await files.run("render", name, "--check")).toMatchObject({ status: 1, stderr: "" });
  expect(await files.ok("render", name, "--stdout")).toContain("Race fixed");
  expect(files.fingerprints()).toEqual(before);
  expect(await files.json("render", name, "--output", "notes/out.md")).toMatchObject({
    projection: name,
    path: files.path("notes/out.md"),
    changed: true,
  });
  expect(await files.ok("render", name, "--output", "notes/out.md", "--check")).toContain(
    "up to date",
  );
});

it.each([
  [["snapshto"], 129, "did you mean 'snapshot'?"],
  [["memory", "--archive"], 129, "takes no --archive"],
  [["snapshot", "--check", "--stdout"], 129, "cannot be used together"],
  [["snapshot", "--archive", "--keep", "few"], 129, "not a whole number"],
  [["snapshot", "--output", "."], 128, "not a regular file"],
  [["snapshot", "--output", "README.md/x.md"], 128, "not a directory"],
])("refuses render %j in one line", async (words, status, message) => {
  const { files } = await project();
  const result = await files.run("render", ...words);
  expect([result.status, result.stderr.split("\n")]).toEqual([
    status,
    [expect.stringContaining(message), ""],
  ]);
});

it("names each file that it writes for conversations", async () => {
  const { files } = await project();
  await files.ok("-m", "Race fixed", "--conversation", "auth", "--next", "Load-test it");
  expect((await files.run("render", "conversations", "--check")).status).toBe(1);
  expect(await files.ok("render", "conversations")).toMatch(/^Wrote .scratch.CONVERSATIONS.md$/m);
  expect(await files.ok("render", "conversations")).toBe("Nothing new for .scratch\n");
});

it("writes nothing for a log that is empty, and leaves a later save working", async () => {
  const folder = scratchFolder();
  expect(await folder.ok("render", "snapshot")).toContain("Nothing new");
  expect(folder.fingerprints()).toEqual({});
  await folder.ok("render", "session");
  expect((await folder.checkpoint("x")).title).toBe("x");
});

it("never makes a save look lost when a render after it fails", async () => {
  const { files } = await project();
  files.write("MEMORY.md/in the way", "");
  await files.git("config", "checkpoint.render", "memory session");
  const { status, stdout, stderr } = await files.run("-m", "Kept", "--json");
  expect([status, JSON.parse(stdout).title]).toEqual([0, "Kept"]);
  expect(stderr).toMatch(/^warning: the checkpoint is saved, but 'memory' was not rendered: .*\n$/);
  expect(files.read("docs/SESSION_MEMORY.md")).toContain("Kept");
});

it("starts again when an editor saves the file during a render", async () => {
  const { files, repo } = await project();
  await updateFile(repo, files.write("notes.md", "old\n"), {}, (file) => {
    files.write("notes.md", "edited\n");
    return { edits: [file.insertion(0, ["new\n"])] };
  });
  expect(files.read("notes.md")).toBe("new\n\nedited\n");
});

it("finds its blocks whatever markers they quote", () => {
  const block = (id: string, body: string) =>
    markBlock("snapshot", { ids: id }, [`# H\n${body}\n`]).join("");
  const last = block("last", "text");
  const lines = fc.array(
    fc.oneof(fc.constantFrom(...last.split("\n")), fc.string({ unit: "binary" })),
  );
  fc.assert(
    fc.property(lines, fc.constantFrom("\n", "\r\n"), (quoted, lineEnd) => {
      const blocks = [block("first", quoted.join("\n")), last].map((it) =>
        it.replaceAll("\n", lineEnd),
      );
      const text = blocks.join("");
      expect(renderedRanges(text).map(({ start, end }) => text.slice(start, end))).toEqual(blocks);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it.skipIf(process.platform === "win32")(
  "prints to /dev/stdout, and refuses other devices",
  async () => {
    const { files, save } = await project();
    await save({ title: "Race fixed" });
    const renderTo = (path: string) =>
      files.exec("git", "checkpoint", "render", "snapshot", "--output", path);
    expect(await renderTo("/dev/stdout")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("Race fixed"),
    });
    const { status, stderr } = await renderTo("/dev/stderr");
    expect([status, stderr]).toEqual([128, expect.stringContaining("not a regular file")]);
  },
);

it("reports a refusal to render conversations as JSON", async () => {
  const { files } = await project();
  await files.ok("-m", "Race fixed", "--conversation", "auth", "--next", "Load-test it");
  files.write(".scratch/CONVERSATIONS.md", "mine\n");
  const { status, stdout } = await files.run("render", "conversations", "--json");
  expect([status, JSON.parse(stdout).status]).toEqual([1, expect.stringContaining("conflict")]);
});
