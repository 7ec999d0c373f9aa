import { expect, test } from "vitest";
import { buildFirstRelease, hasFirstRelease } from "../support/release.js";
import { SLOW } from "../support/slow.js";
import { inForce } from "../threads/support.js";
import { filesOn, scratchTeam } from "./team.js";

test.skipIf(!hasFirstRelease)(
  "a teammate on the first release pulls and lists all that this one pushes, and is understood",
  SLOW,
  async () => {
    const launcher = buildFirstRelease();
    const { remote, join } = await scratchTeam();
    const [ann, bob] = [await join("a"), await join("b")];
    const old = async (...words: string[]) => {
      const result = await bob.exec(process.execPath, launcher, ...words);
      expect(result).toMatchObject({ status: 0, stderr: "" });
      return result.stdout;
    };
    await ann.ok("init");
    await ann.git("switch", "--quiet", "-c", "auth");
    await ann.ok(
      "-m",
      "Rules",
      "--pin",
      "--decision",
      "Max 5",
      "--decision",
      "Use tabs",
      "--context",
      "Staging is down",
    );
    await ann.commit("Retry", { a: "a" });
    await ann.commit("Wait", { b: "b" });
    await ann.ok(
      "-m",
      "Fewer",
      "--supersede",
      "Max 5",
      "--retire",
      "Staging",
      "--decision",
      "Max 3",
    );
    await ann.push();

    await old("pull");
    expect((await old("log")).match(/Fewer|Rules/g)).toEqual(["Fewer", "Rules"]);
    expect((await old("resume")).match(/Max \d/g)).toEqual(["Max 3"]);
    await old("-m", "Spaces", "--supersede", "Use tabs");
    await old("push", "--yes");
    await ann.pull();
    expect(await inForce(ann)).toEqual(["Max 3"]);

    // It neither sees nor disturbs files, on the remote, in a bundle or in its own clone.
    ann.write("work.txt", "work\n");
    const { id } = await ann.save("Half done");
    await ann.push({ withFiles: true });
    expect(await old("pull")).toContain("Half done");
    expect((await bob.pull()).files).toHaveLength(1);
    await old("-m", "Later");
    await old("push");
    await old("resume");
    await old("doctor");
    expect(await filesOn(remote)).toEqual([id]);
    await ann.ok("export", "--with-files", "../work.bundle");
    expect(await old("import", "../work.bundle")).toMatch(/imported \d+ records/);
  },
);
