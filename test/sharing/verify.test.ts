import { spawnSync } from "node:child_process";
import { appendFileSync, chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join as joinPath } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { entryNumber, plant } from "../support/records.js";
import { authorKey } from "../support/stored.js";
import { Member, scratchTeam } from "./team.js";

const REF = `refs/checkpoints/shared/${authorKey("a@example.com")}`;
const AS_A = { author: { name: "Developer A", email: "a@example.com" } };
const has = (program: string) => spawnSync(program, ["--version"]).error === undefined;

/** Gives a member an ssh key to sign with, which everyone trusts for `principal`. */
async function withSshKey(member: Member, name: string, principal?: string) {
  const key = member.path(`../${name}.key`);
  await member.exec("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key);
  const line = principal ? `${principal} ${member.read(`${key}.pub`)}` : "";
  appendFileSync(member.path("../signers"), line);
  await member.git("config", "--global", "gpg.ssh.allowedSignersFile", member.path("../signers"));
  await member.git("config", "gpg.format", "ssh");
  await member.git("config", "user.signingKey", key);
  await member.git("config", "checkpoint.sign", "true");
}

/** A signs, B verifies, and M can write to the remote too. */
async function sshTeam() {
  const { remote, join } = await scratchTeam();
  const [a, b, m] = [await join("a"), await join("b"), await join("m")];
  await withSshKey(a, "a", "a@example.com");
  await b.git("config", "checkpoint.verify", "true");
  return { remote, join, a, b, m };
}

const reasons = async (member: Member) => (await member.pull()).refused?.map((each) => each.reason);

describe.skipIf(!has("ssh-keygen"))("checkpoint.verify with ssh keys", () => {
  it("takes what the author signed, around what someone else added, and names that", async () => {
    const { remote, a, b } = await sshTeam();
    const one = await a.save("One");
    await a.push();
    expect(await reasons(b)).toEqual([]);
    const forged = entryNumber(1, AS_A);
    const tombstone = { ...entryNumber(2, AS_A), kind: "tombstone", target: one.id, purge: true };
    await plant(await remote.open(), REF, [forged]);
    await a.save("Two");
    await a.push();
    await plant(await remote.open(), REF, [tombstone]);

    const { status, stdout, stderr } = await b.run("pull");
    expect(status).toBe(0);
    expect(stdout).toContain("1 new checkpoint");
    expect(stderr).toMatch(new RegExp(`refused ${forged.id} .*no signature`));
    expect(stderr).toContain(`kept out 2 records of '${REF}'`);
    expect(await b.titles()).toEqual(["One", "Two"]);
    const again = await b.json("pull");
    expect(again).toMatchObject({
      authors: [],
      refused: [{ id: forged.id }, { id: tombstone.id }],
    });
    expect(await b.titles()).toEqual(["One", "Two"]);
  });

  it("takes files only when their author signed them", async () => {
    const { a, b } = await sshTeam();
    a.write("work.txt", "work\n");
    await a.save("One");
    await a.push();
    await a.git("config", "checkpoint.sign", "false");
    await a.push({ withFiles: true });
    expect((await b.pull()).files).toBeUndefined();
    expect(b.warnings).toEqual([expect.stringMatching(/skipped the files .* no signature/)]);
    await a.git("config", "checkpoint.sign", "true");
    await a.push({ withFiles: true });
    expect((await b.pull()).files).toMatchObject([{ paths: ["work.txt"] }]);
  });

  it("names checkpoint.sign when a remote wants signed commits, and not for a sign-off", async () => {
    const { remote, m } = await sshTeam();
    const refusal = async (words: string) => {
      const hook = `#!/bin/sh\nprintf 'Rules:\\n1\\n2\\n3\\n- ${words}\\n'; exit 1\n`;
      chmodSync(remote.write("hooks/pre-receive", hook), 0o755);
      return (await m.run("push")).stderr;
    };
    await m.save("One");
    for (const words of ["Commits must have verified signatures.", "unsigned commit 1a2b3c"])
      expect(await refusal(words)).toMatch(
        `${words}; it takes only signed commits; run 'git config checkpoint.sign true'`,
      );
    expect(await refusal("missing Signed-off-by")).not.toContain("checkpoint.sign");
  });

  it("asks for as much trust as gpg.minTrustLevel does", async () => {
    const { a, b } = await sshTeam();
    await a.save("One");
    await a.push();
    await b.git("config", "gpg.minTrustLevel", "ultimate");
    expect(await reasons(b)).toEqual(["its key is not trusted"]);
    await b.git("config", "gpg.minTrustLevel", "fully");
    expect(await reasons(b)).toEqual([]);
  });

  it("takes everything, and says nothing of signatures, when it is off", async () => {
    const { remote, m } = await sshTeam();
    await plant(await remote.open(), REF, [entryNumber(1, AS_A)]);
    expect(await m.pull()).not.toHaveProperty("refused");
    expect(await m.titles()).toEqual(["Entry 1"]);
  });

  it.each([
    [undefined, "its key is not trusted"],
    ["m@example.com", "it is signed by 'm@example.com', whose ref this is not"],
  ])("refuses a key of %s on another's ref", async (principal, reason) => {
    const { b, m } = await sshTeam();
    await withSshKey(m, "m", principal);
    await m.git("config", "user.email", "a@example.com");
    await m.save("Forged");
    await m.push();
    expect(await reasons(b)).toEqual([reason]);
    expect(await b.titles()).toEqual([]);
  });

  it("refuses a record that names another author, unless the signer may sign for them", async () => {
    const { b, m } = await sshTeam();
    await withSshKey(m, "m", "m@example.com");
    await m.save("As A", AS_A);
    await m.push();
    expect(await reasons(b)).toEqual([expect.stringContaining("names <a@example.com>")]);
    await b.git("config", "checkpoint.signsFor", "m@example.com A@example.com");
    expect(await reasons(b)).toEqual([]);
    expect(await b.titles()).toEqual(["As A"]);
  });

  it("refuses an altered commit and a garbled signature, and keeps their neighbours", async () => {
    const { remote, a, b } = await sshTeam();
    for (const edit of [/(?<=\n\n)Two/, /BEGIN SSH/]) {
      await a.save("Two");
      await a.push();
      const input = `${(await remote.git("cat-file", "commit", REF)).replace(edit, "Else")}\n`;
      const altered = await remote.git("hash-object", "-w", "-t", "commit", "--stdin", { input });
      await remote.git("update-ref", REF, altered);
    }
    await a.save("Three");
    await a.push();
    expect(await reasons(b)).toEqual([
      "its signature is bad",
      "it has no signature that git can check",
    ]);
    expect(await b.titles()).toEqual(["Three"]);
  });

  it("follows the author's purge, but not a rewrite by anyone else", async () => {
    const { remote, a, b } = await sshTeam();
    const [one, two] = [await a.save("One"), await a.save("Two")];
    await a.push();
    await b.pull();
    await a.purge({ id: one.id });
    await a.push();
    expect(await reasons(b)).toEqual([]);
    expect(await b.titles()).toEqual(["Two"]);
    await remote.git("update-ref", "-d", REF);
    await plant(await remote.open(), REF, [{ ...two, title: "Reworded" }]);
    expect(await reasons(b)).toHaveLength(1);
    expect(await b.titles()).toEqual(["Two"]);
  });

  it("stops a push from taking in a forgery, and the remedy restores the ref", async () => {
    const { remote, a, b } = await sshTeam();
    await a.git("config", "checkpoint.verify", "true");
    await a.save("One");
    await a.push();
    await plant(await remote.open(), REF, [entryNumber(1, AS_A)]);
    await a.save("Two");
    await expect(a.push()).rejects.toThrow(`holds ${entryNumber(1).id}`);
    expect(await a.titles()).toEqual(["One", "Two"]);
    await a.git("push", "--quiet", "origin", `:${REF}`);
    await a.push();
    expect(await reasons(b)).toEqual([]);
    expect(await b.titles()).toEqual(["One", "Two"]);
  });
});

describe.skipIf(!has("gpg"))("checkpoint.verify with OpenPGP keys", () => {
  it("takes a commit only once its key is both known and trusted", async () => {
    const { join } = await scratchTeam();
    const [a, b] = [await join("a"), await join("b")];
    // The path of gpg-agent's socket must be short.
    const homes = [a, b].map(() => mkdtempSync(joinPath(tmpdir(), "gpg-")));
    const [signer, reader] = [a, b].map(
      ({ dir, env }, at) => new Member(dir, { ...env, GNUPGHOME: homes[at] }),
    );
    onTestFinished(async () => {
      for (const each of [signer, reader]) await each.exec("gpgconf", "--kill", "all");
      for (const home of homes) rmSync(home, { recursive: true, force: true });
    });
    const generate = ["--batch", "--passphrase", "", "--quick-generate-key"];
    await signer.exec("gpg", ...generate, "Developer A <a@example.com>", "ed25519");
    await signer.git("config", "checkpoint.sign", "true");
    await signer.save("One");
    await signer.push();

    await reader.git("config", "checkpoint.verify", "true");
    expect(await reasons(reader)).toEqual(["its key is unknown"]);
    await reader.exec("gpg", "--import", { input: (await signer.exec("gpg", "--export")).bytes });
    expect(await reasons(reader)).toEqual(["its key is not trusted"]);
    const trust = (await signer.exec("gpg", "--export-ownertrust")).stdout;
    await reader.exec("gpg", "--import-ownertrust", { input: trust });
    expect(await reasons(reader)).toEqual([]);
    expect(await reader.titles()).toEqual(["One"]);
  });
});
