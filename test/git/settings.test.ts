import { mkdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { problems, script } from "../hooks/support.js";
import { scratchTeam } from "../sharing/team.js";
import { gitIsAtLeast } from "../support/git-version.js";
import { scratchFolder, scratchRepo } from "../support/scratch.js";

const withConfigHooks = test.skipIf(!gitIsAtLeast(2, 54));

withConfigHooks("hooks in config see none of our refs", async () => {
  const dev = await (await scratchTeam()).join("a");
  await dev.git("config", "hook.no.command", `touch '${dev.path("../ran")}'; false`);
  await dev.git("config", "hook.no.event", "reference-transaction");
  await dev.git("config", "--add", "hook.no.event", "pre-push");
  const { id } = await dev.save("Purged");
  await dev.save("Kept");
  await dev.push();
  await dev.pull();
  await dev.purge({ id });
  expect(await problems(dev, true)).toEqual([]);
  expect(await dev.titles()).toEqual(["Kept"]);
  expect(dev.exists("../ran")).toBe(false);
  expect((await dev.exec("git", "branch", "theirs")).status).not.toBe(0);
});

test("a global hook cannot refuse the first save outside a repository", async () => {
  const folder = scratchFolder();
  script(folder, "../hooks/reference-transaction", "#!/bin/sh\nexit 1\n");
  await folder.git("config", "--global", "core.hooksPath", folder.path("../hooks"));
  expect((await folder.checkpoint("Saved")).title).toBe("Saved");
});

test("a partial clone fetches nothing", async () => {
  const origin = await scratchRepo();
  await origin.commit("One", { "a.txt": "one\n" });
  await origin.commit("Two", { "a.txt": "two\n" });
  await origin.git("config", "uploadpack.allowFilter", "true");
  await origin.git("clone", "-q", "--filter=blob:none", pathToFileURL(origin.dir).href, "../part");
  const clone = origin.at("../part");
  await clone.checkpoint("Here");
  await clone.git("config", "protocol.file.allow", "always");
  const before = Object.keys(clone.fingerprints(".git/objects"));
  // This is what a git that does not know the variable sees.
  const unknown = { env: { GIT_NO_LAZY_FETCH: undefined } };
  const repo = await clone.open();
  expect((await repo.tryGit(["cat-file", "blob", "HEAD~:a.txt"], unknown)).status).not.toBe(0);
  await clone.ok("resume");
  await clone.run("why", "a.txt:1");
  await clone.run("why", "HEAD");
  expect(Object.keys(clone.fingerprints(".git/objects"))).toEqual(before);
});

test.each(["claude", "codex", "gemini", "cursor"])(
  "the hook for %s exits with 0 when git's config is corrupt",
  async (agent) => {
    const repo = await scratchRepo();
    await repo.ok("init", "--agent", agent);
    const file = Object.keys(repo.fingerprints()).find((path) => path.endsWith(".json")) as string;
    const installed = repo.read(file);
    repo.write(file, installed.replaceAll(" ; exit 0", ""));
    await repo.ok("init", "--agent", agent);
    expect(repo.read(file)).toBe(installed);
    const [command] = /git checkpoint hook turn[^"]*/.exec(installed) as string[];
    // cmd.exe passes the guard on as arguments.
    expect(await repo.ok(...command.split(" ").slice(2), { input: "{}" })).toBe("{}\n");
    repo.write(".git/config", "[[[");
    expect((await repo.exec("sh", "-c", command, { input: "{}" })).status).toBe(0);
  },
);

test("init gives --help a page when help is HTML, or says what to use", async () => {
  const repo = await scratchRepo();
  const folder = repo.path("../html");
  await repo.git("config", "help.format", "html");
  await repo.git("config", "help.htmlPath", folder);
  await repo.git("config", "web.browser", "print");
  await repo.git("config", "browser.print.cmd", "cat");
  const { stdout, stderr } = await repo.run("init");
  expect(stdout + stderr).toContain("use 'git checkpoint -h'");
  mkdirSync(folder);
  repo.write("../html/git.html", "");
  await repo.ok("init");
  expect(await repo.git("checkpoint", "--help")).toContain("git checkpoint resume");
  await repo.ok("uninstall");
  expect(Object.keys(repo.fingerprints("../html"))).toEqual(["git.html"]);
});
