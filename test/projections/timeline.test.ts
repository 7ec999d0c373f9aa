import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { purgeCheckpoints, save } from "../../src/index.js";
import { PROJECT } from "../support/environment.mjs";
import { scratchTeam } from "../sharing/team.js";
import { scratchFolder, scratchRepo } from "../support/scratch.js";
import { fakeToken, project } from "./support.js";
import { dataIn, HOSTILE, longLog, pageOf, weekOfWork } from "./timeline-support.js";

const FILE = "checkpoint-timeline.html";

it("holds each branch's checkpoints, its cut and merge, and what is in force", async () => {
  const repo = await weekOfWork();
  await repo.git("switch", "--quiet", "spike");
  await repo.git("merge", "--quiet", "--no-edit", "auth");
  await repo.git("switch", "--quiet", "main");
  const { lanes, authors, checkpoints, merges, items } = dataIn(await pageOf(repo));
  const name = (lane = -1) => lanes[lane]?.name;
  expect(
    checkpoints.map(({ title, lane, author }) => [title, name(lane), authors[author]]),
  ).toEqual([
    ["Planned", "main", "Ann"],
    ["Race reproduced", "auth", "Bob"],
    ["Race fixed", "auth", "Bob"],
    ["Search works", "search", "Ann"],
    [HOSTILE, "spike", "Bob"],
    ["Released", "main", "Ann"],
  ]);
  expect(lanes.map(({ cut }) => name(cut?.lane))).toEqual([undefined, "main", "main", "main"]);
  expect(merges.map(({ from, into, isLinear }) => [name(from), name(into), !!isLinear])).toEqual([
    ["auth", "main", false],
    ["search", "main", true],
    ["auth", "spike", false],
  ]);
  expect(items.map(({ text, standing, retiredBy }) => [text, standing, retiredBy?.id])).toEqual([
    [`Cache ${HOSTILE}`, "elsewhere", undefined],
    ["Typos?", "in force", undefined],
    ["Take a lock", "in force", undefined],
    ["Retry three times", "retired", checkpoints[2].id],
  ]);
});

it.skipIf(process.env.GIT_DEFAULT_REF_FORMAT === "reftable")(
  "draws a branch that was cut from origin/HEAD as leaving the main line",
  async () => {
    const ann = await (await scratchTeam()).join("ann");
    await ann.git("remote", "set-head", "origin", "main");
    await ann.git("switch", "-qc", "docs", "origin/HEAD");
    await ann.save("Begun");
    const { lanes } = dataIn(await pageOf(ann));
    expect(lanes.map(({ name, cut }) => [name, lanes[cut?.lane ?? -1]?.name])).toEqual([
      ["docs", "main"],
      ["main", undefined],
    ]);
  },
);

it("is redacted, and holds nothing private unless asked", async () => {
  const { files, save: saveHere } = await project();
  const leak = `${fakeToken()} in ${files.home}/notes`;
  await saveHere({ title: "hush", session: "hush", questions: ["hush?"], private: true });
  await files.commit(leak);
  await saveHere(
    {
      title: `${"x ".repeat(92)}${fakeToken()}`,
      status: leak,
      decisions: [leak],
      response: "hush",
    },
    { resolve: ["hush?"] },
  );
  await files.git("switch", "--quiet", "-c", "hush");
  await saveHere({ title: "hush", decisions: ["hush"], private: true }, { supersede: ["notes"] });
  await files.git("switch", "--quiet", "-c", fakeToken());
  await saveHere({ title: "On a branch" });
  const page = await pageOf(files);
  expect(page).toContain("in ~/notes");
  for (const secret of ["hush", fakeToken().slice(0, 12), files.home, files.dir, "dev@example.com"])
    expect(page).not.toContain(secret);

  expect((await files.run("render", "timeline", "--private")).status).toBe(129);
  const own = await pageOf(files, { private: true, output: "../own.html" });
  expect([dataIn(own).checkpoints.length, own.includes(fakeToken())]).toEqual([4, false]);
});

it("replaces only a page that it wrote, and a purge names it", async () => {
  const repo = await scratchRepo();
  const { id } = await repo.checkpoint("Race fixed");
  expect((await repo.run("render", "timeline", "--check")).status).toBe(1);
  expect(await repo.ok("render", "timeline")).toMatch(
    /^Wrote checkpoint-timeline.html: 1 checkpoint on 1 branch, [\d.]+ KiB\n$/,
  );
  repo.write(FILE, repo.read(FILE).replaceAll("\n", "\r\n"));
  expect(await repo.ok("render", "timeline")).toBe(`Nothing new for ${FILE}\n`);
  expect((await save(await repo.open(), { title: "Later" })).rescue).toBeUndefined();
  await pageOf(repo, { output: "../copy.html" });
  const purged = JSON.stringify(await purgeCheckpoints(await repo.open(), { id }));
  for (const name of [FILE, "copy.html"]) expect(purged).toContain(name);

  const edited = repo.read(FILE).replace("<body>", "<body>Mine");
  repo.write(FILE, edited);
  await expect(pageOf(repo)).rejects.toThrow("holds text that no render wrote");
  await expect(pageOf(repo, { output: "README.md" })).rejects.toThrow("no render wrote");
  expect(repo.read(FILE)).toBe(edited);
  expect(await pageOf(repo, { force: true })).not.toContain("Mine");
});

it("is an empty page outside a repository", async () => {
  expect(dataIn(await pageOf(scratchFolder())).checkpoints).toEqual([]);
});

it("keeps the newest 5,000 under 5 MB, with older decisions that still hold", async () => {
  const repo = await longLog(5010, (at) => ({
    findings: [`${at} ${"<a long finding> ".repeat(60)}`],
    decisions: at === 0 ? ["The first rule"] : [],
  }));
  const page = await pageOf(repo);
  const { checkpoints, items, notices } = dataIn(page);
  expect(Buffer.byteLength(page)).toBeLessThan(5_000_000);
  expect([checkpoints.length, checkpoints[0].title]).toEqual([5000, "Entry 10"]);
  expect([checkpoints[0].isCut, checkpoints[4999].isCut]).toEqual([true, undefined]);
  expect(items.map(({ text }) => text)).toEqual(["The first rule"]);
  expect(notices[0]).toBe("Only the newest 5,000 checkpoints are shown.");
  expect(repo.warnings).toEqual([
    "only the newest 5,000 checkpoints are shown",
    expect.stringContaining("details of older checkpoints are left out"),
  ]);
  expect(dataIn(await pageOf(repo, { limit: 2 })).checkpoints).toHaveLength(2);
});

it("has its script in no frequent command's bundle", () => {
  const dist = join(PROJECT, "dist");
  const holders = readdirSync(dist).filter(
    (name) =>
      name.endsWith(".cjs") && readFileSync(join(dist, name), "latin1").includes("ResizeObserver"),
  );
  expect(holders).toEqual(["all.cjs"]);
});
