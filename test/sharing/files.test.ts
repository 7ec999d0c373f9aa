import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { FilesPush } from "../../src/actions/share/files/send.js";
import { printSummary } from "../../src/cli/push-preview.js";
import { diffSaved, restore, resume } from "../../src/index.js";
import { githubToken } from "../redaction/fakes.js";
import { passTime } from "../support/clock.js";
import { serveOverHttp } from "./http-remote.js";
import { afterPruning, everyObject, filesOn, holdsContent, Member, scratchTeam } from "./team.js";

const WORK = "unfinished work, found nowhere else\n";
const withFiles = { withFiles: true };
const brief = async (member: Member, options = {}) =>
  (await resume(await member.open(), options)).brief;
const apply = async (member: Member, options = {}) => restore(await member.open(), options);
const sentBy = async (member: Member, ...paths: string[]) =>
  (await member.push({ withFiles: true, paths })).files?.sent.map(({ path }) => path);

/** A has pushed one new file, and B has yet to pull it. */
async function afterOnePush() {
  const { remote, join } = await scratchTeam();
  const [a, b] = [await join("a"), await join("b")];
  a.write("work.txt", WORK);
  const { id } = await a.save("Half done");
  await a.push(withFiles);
  return { remote, join, a, b, id };
}

describe("push --with-files", () => {
  it("carries every kind of change byte for byte, and only restore writes it", async () => {
    const { remote, join } = await scratchTeam();
    const [laptop, desktop] = [await join("a"), await join("a")];
    const binary = Buffer.from([0, 255, 13, 10, 128]);
    laptop.write('deep/é "x".bin', binary);
    laptop.write("empty", "");
    chmodSync(laptop.write("run.sh", WORK), 0o755);
    chmodSync(laptop.write("mine.txt", "a\r\nb\r\n"), 0o600);
    symlinkSync("run.sh", laptop.path("link"));
    for (let at = 0; at < 12; at++) laptop.write(`many/${at}.txt`, `${at}\n`);
    rmSync(laptop.path("README.md"));
    const { id } = await laptop.save("Half done");
    expect(await laptop.ok("push", "--with-files")).toContain("  deleted  README.md\n");

    const before = desktop.fingerprints();
    expect(await desktop.ok("pull")).toContain(`To apply: git checkpoint restore ${id}\n`);
    expect(await brief(desktop)).toContain(`Apply them: \`git checkpoint restore ${id}\``);
    expect(String((await diffSaved(await desktop.open())).patch)).toContain(`+${WORK}`);
    expect(desktop.fingerprints()).toEqual(before);
    expect(await desktop.pull()).toEqual({ remote: "origin", authors: [] });

    await apply(desktop);
    expect(await desktop.git("status", "-s")).toBe(await laptop.git("status", "-s"));
    expect(desktop.bytes('deep/é "x".bin')).toEqual(binary);
    expect(desktop.read("mine.txt")).toBe("a\r\nb\r\n");
    expect(statSync(desktop.path("mine.txt")).mode & 0o777).toBe(0o600);
    expect(statSync(desktop.path("run.sh")).mode & 0o100).toBe(0o100);
    expect(readlinkSync(desktop.path("link"))).toBe("run.sh");
    desktop.write("run.sh", "carried on\n");
    expect(await brief(desktop)).not.toContain("not applied");

    for (const clone of [laptop, desktop]) expect(await everyObject(clone)).not.toContain(WORK);
    const history = await remote.git("log", "-p", "--glob=refs/checkpoints/shared");
    expect(history).toContain("Half done");
    expect(history).not.toContain(WORK);
    await remote.git("fsck", "--strict");
  });

  it("withholds secrets and names them, unless a file is given by its own path", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    const token = githubToken();
    await a.git("config", "checkpoint.redact", "ACME-\\d+");
    await a.save("Earlier", { private: true });
    await a.ok("export", "log.bundle");
    const secret = {
      ".env": "A=1\n",
      "app/.env.local": "A=1\n",
      "app/id_ed25519": "x\n",
      "app/tls.pem": "x\n",
      "app/code.ts": `const a = "${token}";\n`,
      "bom.txt": Buffer.from(`\ufeff${token}\r\n`, "utf16le"),
      "data.bin": Buffer.from(`a\0\0\xff ${token}\0`, "latin1"),
      "ticket.txt": "ACME-12\n",
    };
    for (const [path, content] of Object.entries(secret)) a.write(path, content);
    const plain = [".env.example", "app/id_ed25519.pub", "work.txt"];
    for (const path of plain) a.write(path, "A=\n");
    await a.save("Half done");

    const { files } = await a.json("push", "--with-files");
    const paths = (list: { path: string }[]) => list.map(({ path }) => path);
    expect(paths(files.sent)).toEqual(plain);
    expect(paths(files.withheld)).toEqual([...Object.keys(secret), "log.bundle"].sort());
    expect(await everyObject(remote)).not.toContain(token);
    expect(await sentBy(a, "app", "*.txt")).toEqual(["app/id_ed25519.pub", "work.txt"]);
    expect(await sentBy(a, ".env")).toEqual([".env", ...plain]);
    expect(await sentBy(a, ".env", "work.txt")).toEqual([".env", "work.txt"]);
    expect(await a.ok("push", "--with-files", "--", "code.ts", { cwd: "app" })).toContain(
      "app/code.ts (named by you; it holds a secret: github-token)",
    );
    await expect(sentBy(a, "nope")).rejects.toThrow("holds no 'nope'");
    expect((await a.run("push", "origin", "--", ".env")).status).toBe(129);
  });

  it("withholds copies of secret files, what git ignores or filters, and private output", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    await a.commit("Base", { ".gitattributes": "vault filter=crypt\n", "local.yml": "\n" });
    await a.git("config", "filter.crypt.clean", "tr a-z n-za-m");
    const { id: forgotten } = await a.save("Regretted");
    a.write("forgotten.txt", await a.ok("show"));
    await a.ok("forget", forgotten);
    const { id: shareable } = await a.save("Open");
    await a.save("For my eyes", { private: true });
    a.write("log.jsonl", await a.ok("log", "--json"));
    a.write("brief.md", await brief(a));
    await a.ok("render", "timeline", "--private", "--output", "page.html");
    const copies = [".env~", "#.env#", ".env copy 2", "prod.env.bak", "tls.key.old"];
    for (const path of [...copies, "vault", "dump.csv", "local.yml"]) a.write(path, WORK);
    await a.git("rm", "--quiet", "--cached", "local.yml");
    a.write("notes.old", `See ${shareable}, and kkkkkkkkkkkkkkkk.\n`);
    await a.save("Half done");
    a.write(".git/info/exclude", "dump.csv\nlocal.yml\n");

    expect(await sentBy(a)).toEqual(["notes.old"]);
    expect(await everyObject(remote)).not.toMatch(/For my eyes|Regretted|unfinished work/);
    expect((await a.push()).uncommitted).toBe(11);
    expect(await sentBy(a, "vault")).toEqual(["notes.old", "vault"]);
  });

  it("leaves no content in the temporary folder once a killed push is run again", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    a.write("work.txt", WORK);
    await a.save("Half done");
    const TMPDIR = remote.path("temporary");
    mkdirSync(TMPDIR);
    const hook = `#!/bin/sh\ngrep -q /files/ || exit 0\nkill -9 "$PUSHER"\nexit 1\n`;
    chmodSync(remote.write("hooks/pre-receive", hook), 0o755);
    const push = 'export PUSHER=$$ TMPDIR="$0"; exec git-checkpoint push --with-files';
    await a.exec("sh", "-c", push, TMPDIR);
    expect(readdirSync(TMPDIR)).toHaveLength(1);
    rmSync(remote.path("hooks/pre-receive"));
    expect((await a.exec("sh", "-c", push, TMPDIR)).status).toBe(0);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });

  it("lets two machines replace the same files at once, and neither loses its own", async () => {
    const { join, a, b } = await afterOnePush();
    const desktop = await join("a");
    const ids: string[] = [];
    for (const [at, machine] of [a, desktop].entries()) {
      machine.write("work.txt", `machine ${at}\n`);
      ids.push((await machine.save(`Machine ${at}`)).id);
    }
    // The other machine's whole push falls between this one's last look and its own files.
    const { apply: applyPlan } = FilesPush.prototype;
    const spy = vi.spyOn(FilesPush.prototype, "apply");
    onTestFinished(() => spy.mockRestore());
    spy.mockImplementationOnce(async function (removals) {
      await desktop.push(withFiles);
      return applyPlan.call(this, removals);
    });
    await a.push(withFiles);
    expect([...a.warnings, ...desktop.warnings]).toEqual([]);
    await b.pull();
    for (const [at, name] of ids.entries()) {
      await apply(b, { name });
      expect(b.read("work.txt")).toBe(`machine ${at}\n`);
    }
  });

  it("never lets carried files push the newest checkpoint's out of a full store", async () => {
    const { b } = await afterOnePush();
    b.write("own.txt", "my own\n");
    const { id: own } = await b.save("Mine");
    await b.pull();
    await b.git("config", "checkpoint.rescueMaxTotal", "1");
    await b.ok("gc");
    expect(await b.ok("diff", own)).toContain("+my own");
  });

  it("sends nothing in a dry run, when refused, or from a plain push or a hook", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    a.write("work.txt", WORK);
    await a.save("Half done");
    const before = a.fingerprints(".git", /^$/);
    expect(await a.ok("push", "-n", "--with-files")).toContain("Would push 1 uncommitted file");
    expect(a.fingerprints(".git", /^$/)).toEqual(before);
    const refused = a.push({ withFiles: true, confirmFiles: () => false });
    await expect(refused).rejects.toThrow("nothing was pushed");
    expect(await remote.git("for-each-ref", "refs/checkpoints")).toBe("");
    await a.ok("init", "--share-on-push");
    await a.git("push", "--quiet", "origin", "HEAD:refs/heads/other");
    expect(await everyObject(remote)).toContain("Half done");
    expect(await a.ok("push")).toContain("1 uncommitted file stays behind");
    expect(await everyObject(remote)).not.toContain(WORK);

    await a.push(withFiles);
    expect((await a.push()).uncommitted).toBe(0);
    a.write("work.txt", "later\n");
    expect((await a.push()).uncommitted).toBe(1);
  });

  it("passes over private checkpoints, says what is newer, and takes a bare one along", async () => {
    const { remote, join } = await scratchTeam();
    const [a, b] = [await join("a"), await join("b")];
    a.write("private.txt", WORK);
    await a.save("Mine", { private: true });
    expect((await a.push(withFiles)).files).toBeUndefined();
    expect(a.warnings).toEqual([expect.stringContaining("there are no files to send")]);

    rmSync(a.path("private.txt"));
    a.write("work.txt", "first\n");
    await a.ok("save");
    expect((await a.push()).leftBehind.bare).toBe(1);
    a.write("work.txt", WORK);
    await a.save("Mine again", { private: true });
    expect(await sentBy(a)).toEqual(["work.txt"]);
    expect(a.warnings.at(-1)).toMatch(/what changed after .* stays behind: work.txt/);
    expect(await everyObject(remote)).not.toContain(WORK);
    await b.pull();
    await apply(b);
    expect(b.read("work.txt")).toBe("first\n");
  });

  it("replaces the branch's files from either machine, but not another branch's or later ones", async () => {
    const { remote, join, a: laptop, b, id: first } = await afterOnePush();
    const desktop = await join("a");
    await b.pull();
    await laptop.git("switch", "--quiet", "-c", "other");
    laptop.write("work.txt", "on the other branch\n");
    const other = await laptop.save("Other");
    await laptop.push(withFiles);
    desktop.write("work.txt", "later\n");
    const later = await desktop.save("Later");
    expect((await desktop.push(withFiles)).filesRemoved).toEqual([
      { checkpoint: first, reason: "replaced" },
    ]);
    expect(await filesOn(remote)).toEqual([other.id, later.id].sort());
    await b.pull();
    expect(await holdsContent(b, WORK)).toBe(false);
    await apply(b);
    expect(b.read("work.txt")).toBe("later\n");

    await laptop.git("switch", "--quiet", "main");
    expect((await laptop.push(withFiles)).filesRemoved).toEqual([]);
    rmSync(desktop.path("work.txt"));
    await desktop.save("Gave up");
    await desktop.push(withFiles);
    expect(await filesOn(remote)).toEqual([other.id]);
  });

  it("sums up what would leave before it asks", async () => {
    const { join } = await scratchTeam();
    const a = await join("a");
    a.write("work.txt", "work\n");
    a.write(".env", "A=1\n");
    const { id } = await a.save("Half done", { next: ["Test it"], decisions: ["A", "B"] });
    let shown = "";
    const line = (...pieces) => (shown += `${pieces.map((each) => each.text ?? each).join("")}\n`);
    const out = { line, wrapped: line, hanging: (_, ...pieces) => line(...pieces) };
    const confirmFiles = vi.fn();
    const confirmFirst = (plan) => (printSummary(out, plan), true);
    await a.push({ withFiles: true, confirmFirst, confirmFiles });
    expect(confirmFiles).not.toHaveBeenCalled();
    expect(shown.replaceAll(id, "ID")).toMatchInlineSnapshot(`
      "About to push 1 checkpoint to origin:
        ID Half done (main, 2 decisions, 1 next step)
      Each has your name and address, its branch and commit, and the changed files' names.
      To see every value that would leave, run 'git checkpoint push --dry-run'.
      About to push 1 uncommitted file of ID (5 bytes) to origin, not redacted:
        added    work.txt
      Withheld 1 file:
        .env (an environment file)
      To send one anyway, name it: --with-files -- <path>
      "
    `);
  });

  it("works over HTTP, from and to shallow clones", async () => {
    const { remote, join } = await scratchTeam();
    const { url } = await serveOverHttp(remote);
    await remote.git("config", "http.receivepack", "true");
    const [a, b] = [await join("a", url, "--depth=1"), await join("b", url, "--depth=1")];
    a.write("README.md", WORK);
    await a.save("Half done");
    await a.push(withFiles);
    await b.pull();
    await apply(b);
    expect(b.read("README.md")).toBe(WORK);
  });
});

describe("pulled files", () => {
  it("are offered beside the user's own work, which a bare restore puts first", async () => {
    const { b, id } = await afterOnePush();
    b.write("own.txt", "own\n");
    await b.save("My own", { next: ["Carry on"] });
    await b.pull();
    expect(await brief(b)).toContain(`came from Developer A with checkpoint ${id}`);
    rmSync(b.path("own.txt"));
    expect((await apply(b)).files).toEqual([{ path: "own.txt", action: "restored" }]);
    expect((await apply(b)).files).toEqual([{ path: "work.txt", action: "restored" }]);
    rmSync(b.path("work.txt"));
    expect(await brief(b)).not.toContain("not applied");
  });

  it.each([
    ["main", "git fetch origin && git merge --ff-only", []],
    ["topic", "git fetch origin && git switch topic", []],
    ["topic", "git remote set-branches --add origin topic && git fetch", ["--single-branch"]],
  ])("on %s wait for their commit, with '%s'", async (branch, command, options) => {
    const { remote, join } = await scratchTeam();
    const [a, b] = [await join("a"), await join("b", remote.dir, ...options)];
    await a.git("switch", "--quiet", "-C", branch);
    await a.commit("Begin", { "README.md": "begun\n" });
    a.write("README.md", WORK);
    const { id } = await a.save("Half done");
    await a.push(withFiles);
    expect(a.warnings).toEqual([expect.stringContaining("which is on no remote branch")]);
    await a.git("push", "--quiet", "origin", branch);

    const first = (await b.pull()).files?.[0].first.join(" && ") ?? "";
    expect(first).toContain(command);
    expect(await b.run("restore", id)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(first),
    });
    expect(await b.git("status", "-s")).toBe("");
    expect(await brief(b)).toContain("which HEAD lacks. First: `git ");
    expect(await brief(b, { branch })).toContain(`restore ${id}`);
    expect((await b.exec("sh", "-c", first)).status).toBe(0);
    await apply(b, { name: id });
    expect(b.read("README.md")).toBe(WORK);
  });
});

describe("files leave the remote and every clone", () => {
  type Story = Awaited<ReturnType<typeof afterOnePush>>;
  it.each<[string, (story: Story) => unknown, string]>([
    ["a forget", ({ a, id }) => a.forget(id), "withdrawn"],
    ["a purge", ({ a, id }) => a.purge({ id }), "withdrawn"],
    ["a purge of their text", ({ a }) => a.purge({ matching: WORK }), "withdrawn"],
    ["making them private", ({ a, id }) => a.amend(id, { private: true }), "withdrawn"],
    ["31 days", () => passTime(31 * 86_400_000), "expired"],
  ])("after %s", async (_, withdraw, reason) => {
    const story = await afterOnePush();
    const { remote, a, b, id } = story;
    await b.pull();
    expect(await holdsContent(b, WORK)).toBe(true);
    await withdraw(story);
    expect((await a.push()).filesRemoved).toEqual([{ checkpoint: id, reason }]);
    expect(await afterPruning(remote)).not.toContain(WORK);
    await b.pull();
    expect(await holdsContent(b, WORK)).toBe(false);
    await expect(apply(b, { name: id })).rejects.toThrow(/holds no files|no checkpoint matches/);
  });

  it.each(["id", "matching"])("after a purge by %s on the author's other machine", async (by) => {
    const { remote, join, id } = await afterOnePush();
    const desktop = await join("a", remote.dir, "--no-local");
    await desktop.pull();
    const { remotes } = await desktop.purge(by === "id" ? { id } : { matching: WORK });
    expect(remotes).toEqual(["origin"]);
    await desktop.pull();
    expect(await holdsContent(desktop, WORK)).toBe(false);
    await desktop.push();
    expect(await filesOn(remote)).toEqual([]);
  });

  it("but a teammate's purge erases only their own copy, for good", async () => {
    const { remote, a, b, id } = await afterOnePush();
    await b.pull();
    expect(await b.purge({ matching: WORK })).toMatchObject({ rescuedFiles: 1, remotes: [] });
    await b.push();
    await b.pull();
    expect(await holdsContent(b, WORK)).toBe(false);
    expect(await filesOn(remote)).toEqual([id]);
    await a.purge({ id });
    expect(await holdsContent(a, WORK)).toBe(false);
  });

  it("or the push says that they stay, when the remote refuses deletions", async () => {
    const { remote, a, id } = await afterOnePush();
    const hook = "#!/bin/sh\ncase $3 in *[!0]*) ;; *) echo no deletions; exit 1;; esac\n";
    chmodSync(remote.write("hooks/update", hook), 0o755);
    await a.forget(id);
    expect(await a.push()).toMatchObject({ sent: [{}], filesRemoved: [] });
    expect(a.warnings.at(-1)).toMatch(/are still on the remote: .*no deletions/);
    rmSync(remote.path("hooks/update"));
    await a.push();
    expect(await filesOn(remote)).toEqual([]);
  });
});

describe("export --with-files", () => {
  it("carries the files by the same rules, and a plain bundle says that it has none", async () => {
    const { join } = await scratchTeam();
    const [a, b] = [await join("a"), await join("a")];
    a.write("work.txt", WORK);
    a.write(".env", "A=1\n");
    const { id } = await a.save("Half done");
    await a.ok("export", "../work.bundle");
    await b.ok("import", "../work.bundle");
    expect(await brief(b)).toContain("and not exported: .env, work.txt.");
    expect(await brief(b)).not.toMatch(/expired|lost/);
    await expect(apply(b, { name: id })).rejects.toThrow("was not exported --with-files");

    expect(await a.ok("export", "--with-files", "../work.bundle")).toContain(
      "  .env (an environment file)\n",
    );
    expect(await everyObject(a)).not.toContain(WORK);
    expect((await b.run("export", "../work.bundle")).stderr).toContain("that this clone lacks");
    expect(await b.ok("import", "-n", "../work.bundle")).toContain("1 uncommitted file");
    expect(await holdsContent(b, WORK)).toBe(false);
    expect((await b.json("import", "../work.bundle")).sources).toMatchObject([
      { passedOver: [], files: [{ checkpoint: id, paths: ["work.txt"] }] },
    ]);
    expect(await brief(b)).toContain("are not applied: work.txt.");
    await apply(b);
    expect(await b.git("status", "-s")).toBe("?? work.txt");
    expect(b.read("work.txt")).toBe(WORK);
  });

  it("takes a backup of the same clone for its own work", async () => {
    const { a } = await afterOnePush();
    await a.ok("export", "--with-files", "../work.bundle");
    await a.git("update-ref", "-d", "refs/checkpoints/log");
    await a.run("import", "../work.bundle");
    rmSync(a.path("work.txt"));
    expect(await brief(a)).toContain("Uncommitted work lost: work.txt");
  });
});
