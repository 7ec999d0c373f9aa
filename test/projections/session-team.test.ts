import { expect, it } from "vitest";
import { markBlock } from "../../src/formats/markers.js";
import { render } from "../../src/index.js";
import { scratchTeam, type Member } from "../sharing/team.js";

const FILE = "docs/SESSION_MEMORY.md";

async function renderIn(member: Member, name: "session" | "quick-start" = "session") {
  return String((await render(await member.open(), name, { force: true })).content);
}

async function handOver(from: Member, to: Member) {
  await from.git("add", "docs");
  await from.commit("Update the session's file");
  await from.git("push", "--quiet");
  await to.git("pull", "--quiet");
}

const decisionsIn = (text: string) => text.match(/Use \w+/g);

it.each([
  ["session", "b"],
  ["quick-start", "b"],
  ["session", "a"],
] as const)("%s keeps a's decisions in another clone, of %s, until it pulls", async (name, who) => {
  const { join } = await scratchTeam();
  const [a, b] = [await join("a"), await join(who)];
  await a.save("Storage", { decisions: ["Use Postgres"] });
  const theirs = await renderIn(a, name);
  await handOver(a, b);
  await b.save("Cache", { decisions: ["Use Redis"] });
  expect((await renderIn(b, name)).endsWith(theirs)).toBe(true);
  expect(decisionsIn(await renderIn(b, name))).toEqual(["Use Redis", "Use Postgres"]);
  expect(b.warnings).toEqual([expect.stringContaining("checkpoints that this clone lacks")]);
  await handOver(b, a);
  await a.save("Queue", { decisions: ["Use Kafka"] });
  expect(decisionsIn(await renderIn(a, name))).toEqual(["Use Redis", "Use Postgres", "Use Kafka"]);
  await b.push();
  await a.pull();
  expect(decisionsIn(await renderIn(a, name))).toEqual(["Use Postgres", "Use Kafka"]);
  expect((await render(await a.open(), name, { check: true })).changed).toBe(false);
});

it("repeats no heading of a block that it keeps, or of the text around it", async () => {
  const { join } = await scratchTeam();
  const clones = [await join("a"), await join("b"), await join("b")];
  clones[0].write(FILE, "# Notes\n\n## Current Work\n\nBy hand\n");
  let text = "";
  for (const [at, clone] of clones.entries()) {
    if (at > 0) await handOver(clones[at - 1], clone);
    await clone.save("Work", { decisions: [`Use v${at}`] });
    text = await renderIn(clone);
    expect((await render(await clone.open(), "session", { check: true })).changed).toBe(false);
  }
  const found = text.match(/^#.*/gm);
  expect(found).toEqual([...new Set(found)]);
  const { name } = (await clones[1].open()).author();
  expect(text.match(/(?<=^## )Current Work.*/gm)).toEqual([
    `Current Work (${name}, 2)`,
    `Current Work (${name})`,
    "Current Work (from checkpoints)",
    "Current Work",
  ]);
});

it("replaces a teammate's block that holds no notes", async () => {
  const { join } = await scratchTeam();
  const [a, b] = [await join("a"), await join("b")];
  await a.save("Storage");
  await renderIn(a);
  await handOver(a, b);
  expect(await renderIn(b)).not.toContain("Storage");
});

it("replaces its own block after a purge", async () => {
  const a = await (await scratchTeam()).join("a");
  const { id } = await a.save("Storage", { decisions: ["Use hunter2"] });
  await renderIn(a);
  await a.ok("forget", id, "--purge", "--yes");
  expect(await renderIn(a)).not.toContain("hunter2");
});

it("goes by who committed a block that names no checkpoints", async () => {
  const { join } = await scratchTeam();
  const [a, b] = [await join("a"), await join("b")];
  const block = markBlock("session", { state: "0" }, ["# Session\n\nUse Postgres\n"]).join("");
  a.write(FILE, block);
  expect(await renderIn(a)).not.toContain("Use Postgres");
  a.write(FILE, block);
  await handOver(a, b);
  expect(await renderIn(b)).toContain(block);
  expect(await renderIn(a)).not.toContain("Use Postgres");
});
