import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { ownerIsDead, ownerTag } from "../../src/support/owner.js";
import { script } from "../hooks/support.js";
import { scratchTeam, type Member } from "./team.js";

async function savedMember() {
  const { remote, join } = await scratchTeam();
  const dev = await join("a");
  await dev.save("Shared");
  return { dev, remote, shared: () => remote.git("for-each-ref", "refs/checkpoints/shared") };
}

async function useSsh(dev: Member, body: string) {
  script(dev, "../ssh", `#!/bin/sh\n${body}\n`);
  await dev.git("config", "core.sshCommand", dev.path("../ssh"));
  await dev.git("config", "ssh.variant", "simple");
  await dev.git("config", "checkpoint.remote", "stand-in.invalid:repo.git");
}

test("push.gpgSign does not fail a push to a remote that takes no signature", async () => {
  const { dev, shared } = await savedMember();
  await dev.git("config", "push.gpgSign", "true");
  await dev.push();
  expect(await shared()).not.toBe("");
});

test.each(["a URL", "a name"])("pushInsteadOf applies when the remote is %s", async (form) => {
  const { dev, remote, shared } = await savedMember();
  const url = `file://${dev.path("../missing")}/remote.git`;
  const real = `file://${remote.path("..")}/`;
  await dev.git("remote", "add", "team", form === "a name" ? url : "../unrelated");
  await dev.git("config", "checkpoint.remote", form === "a name" ? "team" : url);
  await dev.git("config", "url.file:///shorter/match/.pushInsteadOf", "file://");
  await dev.git("config", `url.${real}.pushInsteadOf`, `file://${dev.path("../missing")}/`);
  // Fetching by one URL and pushing by another takes a rule each way.
  await dev.git("config", `url.file://${dev.path("../missing")}/.insteadOf`, real);
  await dev.push();
  expect(await shared()).not.toBe("");
});

test("an ssh that is still prompting ends with the push", async () => {
  const { dev } = await savedMember();
  await useSsh(dev, `echo $$ >../pid; echo ready >&2; exec sleep 600`);
  await dev.git("config", "checkpoint.timeout", "3");
  await expect(dev.push()).rejects.toThrow("timed out");
  const tag = ownerTag().replace(`-${process.pid}-`, `-${dev.read("../pid").trim()}-`);
  await expect.poll(() => ownerIsDead(tag), { timeout: 20_000 }).toBe(true);
});

const hasTerminals = String(spawnSync("script", ["--version"]).stdout).includes("util-linux");

test.skipIf(!hasTerminals)("ssh gets a terminal only when a person asked to share", async () => {
  const { dev } = await savedMember();
  await useSsh(
    dev,
    `(: </dev/tty) 2>/dev/null && echo tty >>../seen || echo none >>../seen; exit 255`,
  );
  await dev.git("config", "checkpoint.shareOnPush", "true");
  for (const words of ["hook pre-push origin", "push"]) {
    await dev.exec("script", "-qec", `git checkpoint ${words} </dev/null`, "/dev/null");
  }
  expect(dev.read("../seen")).toBe("none\ntty\n");
});
