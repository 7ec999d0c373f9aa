import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, it } from "vitest";
import { save } from "../../src/index.js";
import { scratchFolder, scratchRepo } from "../support/scratch.js";
import { entriesOf, importIn, jsonl, RESAVED, responseOf, titlesOf } from "./support.js";

const NOON = "2026-01-05T12:00:00+00:00";

describe("importing a .jsonl file", () => {
  it("makes one commit a line, and keeps ids, dates, authors and responses", async () => {
    const repo = await scratchRepo();
    const author = { name: "B. Developer", email: "b@example.com" };
    const first = { id: "kkkkkkkkkkkkkkkk", title: "One", createdAt: NOON, author };
    repo.write(
      "a.jsonl",
      jsonl({ ...first, response: "a\r\nb" }, { title: "Two", createdAt: NOON }),
    );
    expect(await importIn(repo, "a.jsonl")).toMatchObject({ added: 2, present: 0 });
    expect(await repo.git("log", "--format=%s", "refs/checkpoints/log")).toBe("Two\nOne");
    expect((await entriesOf(repo))[1]).toMatchObject(first);
    expect(String(await responseOf(repo, first.id))).toBe("a\r\nb");
    expect(repo.warnings).toEqual([]);
    await repo.git("fsck", "--strict");
  });

  it("adds nothing the second time, however the file was saved", async () => {
    const repo = await scratchRepo();
    // In UTF-16 the bytes of a line feed stand astride these characters.
    const text = jsonl({ title: "ਕĀਕ", next: ["go"] }, { title: "Dated", createdAt: NOON });
    repo.write("a.jsonl", text);
    await importIn(repo, "a.jsonl");
    const reordered = jsonl(
      { next: ["go"], status: null, title: "ਕĀਕ" },
      { createdAt: "2026-01-05 13:00+0100", title: "Dated" },
    );
    const copies = Object.values(RESAVED).map((resave, at) =>
      repo.write(`${at}.jsonl`, resave(text)),
    );
    copies.push(repo.write("reordered.jsonl", reordered));
    expect(await importIn(repo, copies)).toMatchObject({ added: 0, present: 2 * copies.length });
  });

  it("gives another author's copy of a line another id", async () => {
    const repo = await scratchRepo();
    repo.write("a.jsonl", jsonl({ title: "Same" }));
    await importIn(repo, "a.jsonl");
    await repo.git("config", "user.email", "other@example.com");
    expect((await importIn(repo, "a.jsonl")).added).toBe(1);
  });

  it("says that an undated line was given a date", async () => {
    const repo = await scratchRepo();
    repo.write("a.jsonl", jsonl({ title: "When?" }));
    await importIn(repo, "a.jsonl");
    expect(repo.warnings).toEqual([expect.stringContaining("had no date")]);
    expect((await entriesOf(repo))[0].imported?.dateInferred).toBe("the time of the import");
  });

  it("names the bad line and writes nothing, not even from a good file", async () => {
    const repo = await scratchRepo();
    repo.write("good.jsonl", jsonl({ title: "Good" }));
    const whole = `"format":1,"id":"llllllllllllllll","createdAt":"${NOON}"`;
    const before = repo.fingerprints(".git", /^$/);
    for (const [line, message] of [
      ['{"title": ', /line 3 of 'bad.jsonl' is not valid JSON/],
      ['{"titel":"x"}', /line 3 of 'bad.jsonl' has an unknown field 'titel'/],
      ['{"next":"x"}', /line 3 .*'next' must be a list/],
      ['{"createdAt":"03/04/2026"}', /line 3 .*ISO 8601/],
      ['{"format":2}', /line 3 .* has format 2/],
      ["7", /line 3 .* is not a JSON object/],
      ["{", /line 3 .* spread-out/],
      ['{"id":"kkkkkkkkkkkkkkkk","title":"Other"}', /line 3 .* the id of line 1/],
      [`{${whole},"zzzzzz":${"[".repeat(50)}${"]".repeat(50)}}`, /line 3 .* nested too deeply/],
    ] as const) {
      repo.write("bad.jsonl", `${jsonl({ id: "kkkkkkkkkkkkkkkk" })}\n${line}\n`);
      await expect(importIn(repo, ["good.jsonl", "bad.jsonl"])).rejects.toThrow(message);
    }
    expect(repo.fingerprints(".git", /^$/)).toEqual(before);
  });

  it("takes back what log and show print, in the same order", async () => {
    const [from, to] = await Promise.all([scratchRepo(), scratchRepo()]);
    const library = await from.open();
    for (const title of ["a", "b", "c"]) await save(library, { title, createdAt: NOON });
    const response = Buffer.from([0xff, 0, 13, 10]);
    const { id } = await save(library, { title: "d", createdAt: NOON }, { response });
    const listed = await from.ok("log", "--json");
    await to.ok("import", "-", { input: listed.slice(listed.indexOf("\n") + 1) });
    await to.ok("import", "-", { input: await from.ok("show", "--json") });
    expect(await entriesOf(to)).toEqual(await entriesOf(from));
    expect(await responseOf(to, id)).toEqual(response);
  });

  it("does not claim a response that the line lacks", async () => {
    const repo = await scratchRepo();
    repo.write("a.jsonl", jsonl({ createdAt: NOON, responseInfo: { bytes: 1, sha256: "0" } }));
    await importIn(repo, "a.jsonl");
    expect((await entriesOf(repo))[0].responseInfo).toBeUndefined();
    expect(repo.warnings).toEqual([expect.stringContaining("without the response")]);
  });

  it("keeps a teammate's entry from being pushed as the user's", async () => {
    const repo = await scratchRepo();
    repo.write(
      "a.jsonl",
      jsonl({ title: "Theirs", sharedBy: { remote: "origin", authorKey: "ab" } }),
    );
    await importIn(repo, "a.jsonl");
    expect((await entriesOf(repo))[0].private).toBe(true);
  });

  it("reads lines that are longer than a chunk, in bulk", async () => {
    const repo = await scratchRepo();
    const response = "é".repeat(1_200_000);
    const lines = Array.from({ length: 300 }, (_, at) => ({ title: `${at}`, createdAt: NOON }));
    repo.write("a.jsonl", jsonl(...lines, { title: "Long", createdAt: NOON, response }));
    await importIn(repo, "a.jsonl");
    expect(await titlesOf(repo)).toEqual(["Long", ...lines.map(({ title }) => title).reverse()]);
    expect(String(await responseOf(repo)) === response).toBe(true);
  });

  it("leaves no temporary file, whether it succeeds or fails", async () => {
    const repo = await scratchRepo();
    const env = { TMPDIR: dirname(repo.write("../tmp/kept", "")) };
    await repo.ok("import", "-", { input: jsonl({ title: "Good" }), env });
    expect((await repo.run("import", "-", { input: `${jsonl({})}bad`, env })).status).toBe(128);
    expect(readdirSync(env.TMPDIR)).toEqual(["kept"]);
  });

  it("works outside a repository, where a dry run creates nothing", async () => {
    const folder = scratchFolder();
    folder.write("a.jsonl", jsonl({ title: "Loose" }));
    const before = folder.fingerprints("..");
    expect((await importIn(folder, "a.jsonl", { dryRun: true })).added).toBe(1);
    expect(folder.fingerprints("..")).toEqual(before);
    await importIn(folder, "a.jsonl");
    expect(await titlesOf(folder)).toEqual(["Loose"]);
  });
});
