import { cpSync, rmSync } from "node:fs";
import { expect, inject, test } from "vitest";
import * as library from "../../src/index.js";
import { tryParseJson } from "../../src/support/json.js";
import { collect } from "../support/collect.js";
import { seeded } from "../support/random.mjs";
import { storedClone } from "../support/stored-clone.js";
import type { Random } from "./killer.js";

const ROUNDS = inject("short") ? 3 : 100;
const ODD_VALUES = [null, -1, 1e300, "", "x", "../x", true, [], [null], {}, { length: 9 }];

/** Swaps one value, at any depth, for one of another kind. */
function withOddValue(value: unknown, random: Random) {
  const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
  if (keys.length === 0 || random.next() < 0.15) return random.pick(ODD_VALUES);
  const key = random.pick(keys);
  return Object.assign(value as object, { [key]: withOddValue(value[key], random) });
}

function garble(bytes: Buffer, random: Random) {
  const json = tryParseJson(bytes.toString());
  if (json && random.next() < 0.7) return JSON.stringify(withOddValue(json, random));
  const at = random.below(bytes.length);
  const noise = Buffer.from(Array.from({ length: 1 + random.below(8) }, () => random.below(256)));
  return random.pick([
    bytes.subarray(0, at),
    Buffer.concat([bytes.subarray(0, at), noise, bytes.subarray(at + noise.length)]),
    Buffer.concat([bytes.subarray(0, at), bytes]),
    Buffer.alloc(bytes.length),
  ]);
}

const titlesIn = async (repo) =>
  (await collect(library.listCheckpoints(repo))).map(({ title }) => title);

test("garbled files beside the log crash nothing, and cost no entry", async () => {
  const stored = await storedClone();
  const titles = await titlesIn(await stored.open());
  const files = Object.keys(stored.fingerprints(".git")).filter((name) => /checkpoint/.test(name));
  const ours = files.filter((name) => !/^(logs|refs)\b/.test(name));
  const random = seeded(inject("seed"));
  for (let round = 0; round < ROUNDS; round++) {
    const copy = stored.at("../copy");
    rmSync(copy.dir, { recursive: true, force: true });
    cpSync(stored.dir, copy.dir, { recursive: true, preserveTimestamps: true });
    const garbled = ours.filter(() => random.next() < 0.4);
    for (const path of garbled.map((name) => copy.path(".git", name))) {
      const bytes = copy.bytes(path);
      rmSync(path);
      copy.write(path, garble(bytes, random));
    }
    const repo = await copy.open();
    expect(await titlesIn(repo), `round ${round}`).toEqual(titles);
    await library.resume(repo);
    await library.status(repo, { all: true });
    await library.why(repo, "topic.txt");
    // These may refuse, since what they need may be gone.
    for (const action of [library.restore, library.rewind, library.compactRescued]) {
      await action(repo).catch((error) => {
        if (!(error instanceof library.UserError)) throw error;
      });
    }
    await library.doctor(repo);
    await library.render(repo, "memory");
    copy.write("work.txt", "saved beside the damage");
    await library.save(repo, { title: "After" });
    await library.uninstallRepository(repo);
    expect(await titlesIn(repo)).toEqual(expect.arrayContaining(["After", ...titles]));
  }
});
