import { expect, test } from "vitest";
import { buildFirstRelease, hasFirstRelease } from "../support/release.js";
import { SLOW } from "../support/slow.js";
import { conversationDocument, fileOf, project } from "./support.js";

const TOKEN = ["ghp", "aB3dE5gH7jK9mN1pQ2rS4tU6vW8xY0zA1bC2"].join("_");

test.skipIf(!hasFirstRelease)(
  "files that the first release rendered and published are ours, and are not written twice",
  SLOW,
  async () => {
    const launcher = buildFirstRelease();
    const work = await project();
    const { scratch } = work;
    const old = async (...args: Parameters<typeof scratch.run>) => {
      const result = await scratch.exec(process.execPath, launcher, ...args);
      expect(result).toMatchObject({ status: 0 });
      return result.stdout;
    };
    const intent = "Split it:\n  ```sh\n## not a heading\n~~~\nSee [notes](gone.md)";
    await old("-m", "Began", "--conversation", "lexer", "--intent", intent, "--next", "Run: a | b");
    await old("--conversation", "lexer", "--done", "run", "--next", "Port everything");
    const mistake = JSON.parse(await old("-m", "Oops", "--conversation", "mistake", "--json"));
    await old("render", "conversations");
    // One document is published as it is. The other is redacted, and so sealed.
    const site = conversationDocument("site").replace("A smaller parser", TOKEN);
    const input = await work.request({ parser: conversationDocument(), site });
    await old("conversation", "publish", ".", { input });
    const [files, untouched] = [work.files(), scratch.fingerprints(".scratch")];
    expect(Object.keys(files)).toHaveLength(9);
    expect(files[fileOf("site")]).toContain("git_checkpoint_hash");

    expect(await scratch.ok("render", "conversations")).toMatchInlineSnapshot(`
      "Nothing new for .scratch
      "
    `);
    expect(await work.importFiles()).toEqual([]);
    expect(scratch.fingerprints(".scratch")).toEqual(untouched);

    // Only a file that is recognised as ours is ever removed or replaced.
    await work.forget(mistake.id);
    await work.say({ id: "site" }, { next: ["Deploy"] });
    expect(await work.render({ check: true })).toMatchObject({
      removed: [expect.stringContaining("sessions"), expect.stringContaining("mistake")],
      files: { length: 3 },
    });

    // Both releases write the same bytes, and the first takes our files for its own.
    work.wipe();
    await work.render();
    const ours = work.files();
    await old("render", "conversations", "--check");
    work.wipe();
    await old("render", "conversations");
    expect(work.files()).toEqual(ours);
  },
);
