import { chmodSync, rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { githubToken } from "../redaction/fakes.js";
import { appendLink, entryNumber, plant } from "../support/records.js";
import { authorKey, sha256 } from "../support/stored.js";
import { everyObject, Member, scratchTeam } from "./team.js";

const REF = `refs/checkpoints/shared/${authorKey("a@example.com")}`;

const link = async (member: Member, fields) => appendLink(await member.open(), fields);

/** Runs the hook as a push of code would, and returns its warnings. */
async function shareOnPush(member: Member, remote: string) {
  await member.git("config", "checkpoint.shareOnPush", "true");
  const { status, stderr } = await member.run("hook", "pre-push", remote);
  expect(status).toBe(0);
  return stderr.match(/^warning: .*/gm) ?? [];
}

it("names the lock that a killed push left on the remote, and works once it is gone", async () => {
  const { remote, join } = await scratchTeam();
  const a = await join("a");
  await a.save("Kept");
  const lock = remote.write(`${REF}.lock`, "");
  const { status, stderr } = await a.run("push");
  expect(status).toBe(128);
  expect(stderr).toContain(`${REF}.lock' is held by another push`);
  expect(stderr).toContain("remove that file on the remote");
  rmSync(lock);
  await a.ok("push");
  expect(await remote.git("log", "--format=%s", REF)).toBe("Kept");
});

describe("what leaves", () => {
  it("is never a secret, a response, a rescued file, a private entry or a local path", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    const token = githubToken();
    a.write(".env", "RESCUED-CONTENT\n");
    await a.git("switch", "--quiet", "-c", `fix-${token}`);
    await a.commit(`Use ${token}`);
    await a.save(`Rotate ${token}`, {
      findings: [`in ${a.dir}/src/a.ts and ${a.home}/notes`],
      response: "RESPONSE-TEXT",
      agent: { name: "claude", sessionId: "AGENT-SESSION" },
    });
    await a.save("PRIVATE-TITLE", { private: true, session: "PRIVATE-LABEL" });
    await a.save("");
    await a
      .amend((await a.save("FIRST-DRAFT")).id, { title: "SECOND-DRAFT" })
      .then(({ id }) => a.amend(id, { title: "Final" }));
    await a.amend((await a.save("LATER-PRIVATE")).id, { private: true });
    const forgotten = await a.forget((await a.save("FORGOTTEN-TITLE")).id);
    const author = { name: "Developer A", email: "a@example.com" };
    await plant(await a.open(), "refs/checkpoints/log", [
      entryNumber(1, { title: "FOREIGN-TITLE" }),
      entryNumber(2, {
        author,
        later: "UNKNOWN-FIELD",
        git: { branch: "main", later: "UNKNOWN-FIELD", unavailable: { changes: "ERROR-DETAIL" } },
        imported: { format: "memory", source: "IMPORT-SOURCE", text: "IMPORT-TEXT" },
      }),
    ]);

    const { leftBehind } = await a.push();

    expect(leftBehind).toEqual({ private: 2, bare: 1, foreign: 1, responses: 1 });
    const objects = await everyObject(remote);
    expect(objects).toContain('"title": "Rotate [redacted:github-token]"');
    expect(objects).toContain("in ./src/a.ts and ~/notes");
    expect(objects).toContain('"title": "Final"');
    expect(objects.match(/\b[A-Z]{5,}-[A-Z]{4,}\b/g)).toBeNull();
    for (const text of [token, a.dir, a.home, forgotten.id, sha256("RESPONSE-TEXT")]) {
      expect(objects).not.toContain(text);
    }
    expect(await remote.git("for-each-ref", "--format=%(refname)")).toBe(`${REF}\nrefs/heads/main`);
    await remote.git("fsck", "--strict");
  });

  it("holds the path of no work tree, even one that is gone", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    const [kept, gone] = [a.path("inner/kept"), a.path("../gone")];
    for (const path of [kept, gone]) await a.git("worktree", "add", "--quiet", "--detach", path);
    await new Member(gone, a.env).save(`See ${gone}/a.ts, ${kept}/b.ts, ${a.dir}/c.ts, /etc/hosts`);
    await a.git("worktree", "remove", gone);
    await a.push();
    expect(await remote.git("log", "--format=%s", REF)).toBe(
      "See ./a.ts, ./b.ts, ./c.ts, /etc/hosts",
    );
  });

  it("is whatever was saved here under any address, and says whose imports stay", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    await a.save("Old address", { author: { name: "Developer A", email: "old@example.com" } });
    await a.save("No identity", { author: { name: "login-account", email: "" } });
    await a.amend((await a.save("Subject", { kind: "commit" })).id, { title: "Retitled" });
    const line = { title: "Theirs", author: { name: "Developer B", email: "b@example.com" } };
    await a.ok("import", a.write("../theirs.jsonl", JSON.stringify(line)));
    const warnings = await shareOnPush(a, "origin");
    expect((await remote.git("log", "--format=%ae %s", REF)).split("\n")).toEqual([
      expect.stringContaining("a@example.com Amend"),
      "a@example.com Retitled",
      "a@example.com No identity",
      "old@example.com Old address",
    ]);
    expect(await everyObject(remote)).not.toContain("login-account");
    expect(warnings).toEqual([expect.stringContaining("by <b@example.com>")]);
    await a.git("config", "checkpoint.formerEmail", "b@example.com");
    expect((await a.push()).sent).toMatchObject([{ record: { title: "Theirs" } }]);
  });

  it("is not the response of an entry shared earlier, until it is given again", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    const { id } = await a.save("One", { response: "EARLIER" });
    await a.save("", { response: "UNTITLED" });
    expect((await a.push()).leftBehind).toMatchObject({ bare: 0, responses: 2 });
    await a.push({ withResponses: true });
    expect(a.warnings).toEqual([expect.stringContaining("1 checkpoint shared earlier")]);
    expect((await everyObject(remote)).match(/EARLIER|UNTITLED/g)).toEqual(["UNTITLED"]);
    await a.amend(id, { response: "EARLIER" });
    await a.push({ withResponses: true });
    expect(await everyObject(remote)).toContain("EARLIER");
    expect(a.warnings).toHaveLength(1);
  });

  it("includes responses on request, redacted, unless they are private or replaced", async () => {
    const { remote, join } = await scratchTeam();
    const [a, b] = await Promise.all([join("a"), join("b")]);
    const { id } = await a.save("One", { response: "REPLACED" });
    await a.amend(id, { response: `use ${githubToken()}` });
    await a.save("Two", { response: "SPOOLED", responsePrivate: true });
    await a.push({ withResponses: true });
    await b.pull();
    expect(await b.ok("show", id, "--response")).toBe("use [redacted:github-token]");
    expect(await everyObject(remote)).not.toMatch(/REPLACED|SPOOLED|ghp_/);
  });

  it("names only shared entries in links, and the others once they are shared", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    const [open, hidden] = [await a.save("Open"), await a.save("Hidden", { private: true })];
    const commit = await a.commit("Work");
    const entries = [open.id, hidden.id];
    await link(a, { commit, entries, combined: [{ base: commit, patchIds: [], entries }] });
    const secretCommit = await a.commit("More");
    await link(a, { commit: secretCommit, entries: [hidden.id] });
    const sentLinks = async () =>
      (await a.push()).sent.flatMap(({ record }) =>
        record.kind === "link" ? [record.entries] : [],
      );
    expect(await sentLinks()).toEqual([[open.id]]);
    expect(await everyObject(remote)).not.toMatch(new RegExp(`${hidden.id}|${secretCommit}`));
    await a.amend(hidden.id, { private: false });
    expect(await sentLinks()).toEqual(expect.arrayContaining([entries, [hidden.id]]));
    rmSync(a.path(".git/checkpoint"), { recursive: true });
    expect((await a.push()).sent).toEqual([]);
  });

  it("withdraws an entry that is made private, with none of its later words", async () => {
    const { remote, join } = await scratchTeam();
    const [a, b] = await Promise.all([join("a"), join("b")]);
    const { id } = await a.save("Public");
    await a.push();
    await a.amend(id, { private: true, title: "Confidential" });
    await a.push();
    await b.pull();
    expect(await b.titles()).toEqual([]);
    expect(await everyObject(remote)).not.toContain("Confidential");
    await a.amend(id, { private: false });
    await a.push();
    await b.pull();
    expect(await b.titles()).toEqual(["Confidential"]);
  });

  it("is not a private entry that a correction on the remote calls public", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    const { id, createdAt } = await a.save("PRIVATE-TITLE", { private: true });
    const forged = { format: 1, id: "k".repeat(16), kind: "amendment", createdAt, target: id };
    await plant(await remote.open(), REF, [{ ...forged, changes: { private: false } }]);
    await a.push();
    expect(await everyObject(remote)).not.toContain("PRIVATE-TITLE");
  });
});

describe("push", () => {
  it("ignores the settings and hooks that are meant for code", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    await a.git("tag", "-a", "-m", "Release", "v1");
    await a.git("config", "push.followTags", "true");
    await a.git("config", "push.pushOption", "merge_request.create");
    await a.git("config", "remote.origin.mirror", "true");
    await a.git("config", "--add", "remote.origin.fetch", "+refs/*:refs/all/*");
    await a.git("config", "fetch.prune", "true");
    await remote.git("tag", "v2");
    for (const hook of ["pre-push", "reference-transaction"]) {
      chmodSync(a.write(`.git/hooks/${hook}`, "#!/bin/sh\ntouch ran\nexit 1\n"), 0o755);
    }
    const b = await join("b");
    await Promise.all([a.save("One"), b.save("Two")]);
    await Promise.all([a.push(), b.push()]);
    const ownRefs = () =>
      a.git("for-each-ref", "refs/heads", "refs/tags", "refs/remotes", "refs/all");
    const before = await ownRefs();
    await a.pull();
    expect(await a.titles()).toEqual(["One", "Two"]);
    expect(await ownRefs()).toBe(before);
    expect([a.exists("ran"), a.exists(".git/FETCH_HEAD")]).toEqual([false, false]);
    expect(await remote.git("tag")).toBe("v2");
    expect(await remote.git("for-each-ref", "refs/checkpoints/log", "refs/notes")).toBe("");
  });

  it("follows pushurl and insteadOf, and never falls back from checkpoint.remote", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    await a.save("One");
    await a.git("init", "--quiet", "--bare", "../fork.git");
    await a.git("config", `url.${a.path("..")}/.insteadOf`, "team:");
    await a.git("config", "remote.origin.pushurl", "team:fork.git");
    await a.push();
    expect(await a.at("../fork.git").git("log", "--format=%s", REF)).toBe("One");
    await a.git("config", "--unset", "remote.origin.pushurl");
    await a.git("config", "checkpoint.remote", "team:absent.git");
    await expect(a.push()).rejects.toThrow("cannot reach 'team:absent.git'");
    await a.git("config", "checkpoint.remote", "orign");
    await expect(a.push()).rejects.toThrow("'orign', which is not a remote");
    expect(await remote.git("for-each-ref", "refs/checkpoints")).toBe("");
  });

  it("shows in a dry run what it then sends, and changes nothing until confirmed", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    await a.save("One", { next: [`revoke ${githubToken()}`] });
    const before = a.fingerprints(".git", /^$/);
    const preview = await a.ok("push", "--dry-run");
    expect(preview).toContain("  next: revoke [redacted:github-token]\n");
    expect(preview).toContain("  redacted: github-token in next\n");
    expect(a.fingerprints(".git", /^$/)).toEqual(before);
    await expect(a.push({ confirmFirst: () => false })).rejects.toThrow("nothing was pushed");
    expect(await remote.git("for-each-ref", "refs/checkpoints")).toBe("");
    const { sent } = await a.json("push", "--dry-run");
    expect(await a.ok("push")).toBe(
      `Pushed 1 checkpoint to origin (${REF})\nRedacted: 1 github-token\n`,
    );
    expect(JSON.parse(await remote.git("show", `${REF}:entry.json`))).toEqual(sent[0].record);
    await a.save("Two");
    expect((await a.push({ confirmFirst: () => false })).sent).toHaveLength(1);
  });

  it("keeps its ref when the address changes, and needs an address", async () => {
    const { join } = await scratchTeam();
    const a = await join("a");
    await a.save("One");
    await a.git("config", "user.email", "");
    await expect(a.push()).rejects.toThrow("without an e-mail address");
    await a.git("config", "user.email", "A@example.com");
    await a.push();
    await a.git("config", "user.email", "new@example.com");
    await a.save("Two");
    expect(await a.push()).toMatchObject({ ref: REF, sent: [{ record: { title: "Two" } }] });
  });

  it("signs with checkpoint.sign, and sends nothing if it cannot", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    const signer =
      '#!/bin/sh\ncat >/dev/null\nprintf "\\n[GNUPG:] SIG_CREATED \\n" >&2\necho "-----BEGIN PGP SIGNATURE-----"\n';
    await a.git("config", "checkpoint.sign", "true");
    await a.git("config", "gpg.program", a.write("../signer", signer));
    await a.save("One");
    await a.save("Two");
    await expect(a.push()).rejects.toThrow("cannot sign");
    expect(await remote.git("for-each-ref", "refs/checkpoints")).toBe("");
    chmodSync(a.path("../signer"), 0o755);
    await a.push();
    expect((await everyObject(remote)).match(/^gpgsig/gm)).toHaveLength(2);
    expect(await remote.git("log", "--format=%s", REF)).toBe("Two\nOne");
  });

  it("goes with a push of code through the installed hook, but not with a dry run", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    await a.ok("init", "--share-on-push");
    await a.save("One");
    await a.git("push", "--quiet", "--dry-run", "origin", "HEAD:refs/heads/other");
    expect(await remote.git("for-each-ref", "refs/checkpoints")).toBe("");
    await a.git("push", "--quiet", "origin", "HEAD:refs/heads/other");
    expect(await remote.git("log", "--format=%s", REF)).toBe("One");
    await a.git("config", "checkpoint.remote", a.path("../absent.git"));
    expect(await a.exec("git", "push", "origin", "HEAD:refs/heads/third")).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("checkpoints were not shared"),
    });
  });

  it("rides on a push of code only to the team's remote, and only warns when it fails", async () => {
    const { remote, join } = await scratchTeam();
    const a = await join("a");
    await a.save("One");
    await a.git("init", "--quiet", "--bare", "../public.git");
    await a.git("remote", "add", "public", "../public.git");
    expect(await shareOnPush(a, "public")).toEqual([]);
    expect(await a.at("../public.git").git("for-each-ref")).toBe("");
    expect(await shareOnPush(a, "origin")).toEqual([]);
    expect(await remote.git("log", "--format=%s", REF)).toBe("One");
    rmSync(remote.dir, { recursive: true });
    expect(await shareOnPush(a, "origin")).toEqual([
      expect.stringContaining("checkpoints were not shared"),
    ]);
  });
});
