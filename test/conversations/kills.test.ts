import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { LAUNCHER } from "../support/environment.mjs";
import { SLOW } from "../support/slow.js";
import { interrupt } from "./interrupted.js";
import { conversationDocument, fileOf, MARKER, project, type Project } from "./support.js";

const PRELOAD = fileURLToPath(new URL("kill-at.cjs", import.meta.url));
const LOG = "refs/checkpoints/log";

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
  if (marked) {
    const manifest = `.scratch/${JSON.parse(work.scratch.read(MARKER)).manifest}`;
    expect(
      Object.keys(JSON.parse(work.scratch.read(manifest)))
        .sort()
        .join(" "),
    ).toBe(
      "absent candidate created_directories existing managed_by new_checkpoint token transaction_version",
    );
  }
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
  SLOW,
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
    expect(markers).toBeGreaterThan(8);
  },
);

test("a publication killed at any step is in the log once after a retry", SLOW, async () => {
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
  // Recovery leaves one of few states, and a retry from each is tried once.
  const tried = new Set<string>();
  for (let step = 1; ; step++) {
    reset(work, old);
    await work.scratch.git("update-ref", LOG, tip);
    if (!(await killedAt(work, step, ["conversation", "publish", "."], request))) break;
    const [marked, count] = [await recovered(work, old), await added()];
    if (marked && count === "1") loggedFirst++;
    const state = JSON.stringify([count, work.files()]);
    if (tried.has(state)) continue;
    tried.add(state);
    if (!work.scratch.exists(fileOf("site")))
      expect((await work.publish(request)).status).toBe("published");
    expect(work.files()).toEqual(published);
    expect(await added()).toBe("1");
  }
  expect(loggedFirst).toBe(1);
});

test("a recovery can be killed at any step too", SLOW, async () => {
  const work = await project();
  const old = interrupt(work);
  let markers = 0;
  for (let step = 1; await killedAt(work, step, ["conversation", "recover"]); step++) {
    if (work.scratch.exists(MARKER)) markers++;
    await work.recover();
    expect(work.files({ hidden: false })).toEqual(old);
    interrupt(work);
  }
  expect(markers).toBeGreaterThan(5);
});
