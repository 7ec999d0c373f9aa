import * as fs from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { LAUNCHER } from "../support/environment.mjs";
import { conversationDocument, fileOf, INDEX, MARKER, project, type Project } from "./support.js";

const PRELOAD = fileURLToPath(new URL("kill-at.cjs", import.meta.url));
const LOG = "refs/checkpoints/log";
const LONG = 300_000;

/** False when the command ran to its end first. */
async function killedAt({ scratch }: Project, step: number, args: string[], input?: string) {
  const options = { input, env: { KILL_AT: String(step) } };
  const result = await scratch.exec(process.execPath, "-r", PRELOAD, LAUNCHER, ...args, options);
  if (result.status !== null) expect(result).toMatchObject({ status: 0 });
  return result.status === null;
}

function reset(work: Project, files: Record<string, string>) {
  work.wipe();
  for (const [path, text] of Object.entries(files)) work.scratch.write(path, text);
}

/** The documents after `recover`, which must not wait and must leave nothing else. */
async function recovered(work: Project, old: Record<string, string>) {
  const marked = work.scratch.exists(MARKER);
  const asKilled = work.files({ hidden: false });
  const { status } = await work.recover();
  expect(status).toBe(marked ? "recovered-retry-required" : "no-recovery-needed");
  expect(work.files()).toEqual(marked ? old : asKilled);
  return marked;
}

async function begun() {
  const work = await project();
  await work.say({}, { next: ["Lex"] });
  await work.render();
  return work;
}

test(
  "a render killed at any step leaves the old files, the new ones or a marker",
  { timeout: LONG },
  async () => {
    const work = await begun();
    const mistake = await work.say({ id: "mistake" });
    await work.render();
    const old = work.files();
    await work.forget(mistake.id);
    await work.say({}, { next: ["Parse"] });
    await work.say({ id: "site" });
    await work.render();
    const rendered = work.files();
    let markers = 0;
    for (
      let step = 1;
      reset(work, old), await killedAt(work, step, ["render", "conversations"]);
      step++
    ) {
      if (await recovered(work, old)) markers++;
      expect([old, rendered]).toContainEqual(work.files());
    }
    expect(work.files()).toEqual(rendered);
    expect(markers).toBeGreaterThan(10);
  },
);

test(
  "a publication killed at any step is in the log once after a retry",
  { timeout: LONG },
  async () => {
    const work = await begun();
    const [old, tip] = [work.files(), await work.scratch.git("rev-parse", LOG)];
    const request = await work.request({
      parser: conversationDocument(),
      site: conversationDocument("site"),
    });
    await work.publish(request);
    const published = work.files();
    const added = () => work.scratch.git("rev-list", "--count", `${tip}..${LOG}`);
    let loggedFirst = 0;
    for (let step = 1; ; step++) {
      reset(work, old);
      await work.scratch.git("update-ref", LOG, tip);
      if (!(await killedAt(work, step, ["conversation", "publish", "."], request))) break;
      if ((await recovered(work, old)) && (await added()) === "1") loggedFirst++;
      if (!work.scratch.exists(fileOf("site")))
        expect((await work.publish(request)).status).toBe("published");
      expect(work.files()).toEqual(published);
      expect(await added()).toBe("1");
    }
    expect(loggedFirst).toBe(1);
  },
);

/** A publication killed with every file in place and the marker still there. */
async function interrupted() {
  const work = await begun();
  const [old, request] = [work.files(), await work.request()];
  for (let step = 16; work.files()[INDEX] === old[INDEX]; step++) {
    reset(work, old);
    expect(await killedAt(work, step, ["conversation", "publish", "."], request)).toBe(true);
  }
  const manifest = `.scratch/${JSON.parse(work.scratch.read(MARKER)).manifest}`;
  const files = Object.entries(work.files()).filter(([path]) => !path.includes("write-lock"));
  return { work, old, manifest, broken: Object.fromEntries(files) };
}

test("a recovery can be killed too, and trusts nothing unexpected", { timeout: LONG }, async () => {
  const { work, old, manifest, broken } = await interrupted();
  expect(Object.keys(JSON.parse(broken[manifest])).sort().join(" ")).toBe(
    "absent candidate created_directories existing managed_by new_checkpoint token transaction_version",
  );
  for (
    let step = 1;
    reset(work, broken), await killedAt(work, step, ["conversation", "recover"]);
    step++
  ) {
    await recovered(work, old);
    expect(work.files()).toEqual(old);
  }
  const previous = manifest.replace("manifest.json", "previous/CONVERSATIONS.md");
  const relink = (path: string) => {
    fs.renameSync(work.scratch.path(path), work.scratch.path("../moved"));
    fs.symlinkSync(work.scratch.path("../moved"), work.scratch.path(path));
  };
  for (const tamper of [
    () => work.edit(MARKER, "{", '{"extra": 1,'),
    () => work.edit(MARKER, "{", '{"transaction_version": 1,'),
    () => work.edit(MARKER, ".staging", "../.."),
    () => work.edit(manifest, /parser\/CONVERSATION/g, "../README"),
    () => work.edit(manifest, '"absent": [', '"absent": ["site/CONVERSATION.md",'),
    () => work.edit(manifest, '"created_directories": [', '"created_directories": [".."'),
    () => work.edit(manifest, /"new_checkpoint": ".*"/, '"new_checkpoint": ""'),
    () => work.edit(previous, "# Conversations", "# Other"),
    () => work.edit(fileOf("parser"), "smaller", "bigger"),
    () => relink(INDEX),
  ]) {
    reset(work, broken);
    tamper();
    const before = work.files();
    expect((await work.recover()).status, String(tamper)).toBe("recovery-required");
    expect(work.files()).toEqual(before);
  }
});
