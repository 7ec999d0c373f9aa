import { chmodSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { SLOW } from "../support/slow.js";
import { githubToken } from "../redaction/fakes.js";
import { serveOverHttp } from "./http-remote.js";
import { everyObject, scratchTeam } from "./team.js";

async function teamOver(transport: string) {
  const { remote, join } = await scratchTeam();
  const url = transport === "http" ? (await serveOverHttp(remote)).url : remote.dir;
  return { remote, join: (who: string) => join(who, url) };
}

describe.each(["a path", "http"])("over %s", (transport) => {
  it("16 clones of 4 authors push at once, and nothing is lost or leaked", SLOW, async () => {
    const { remote, join } = await teamOver(transport);
    const clones = await Promise.all([..."abcd".repeat(4)].map(join));
    const saved = await Promise.all(
      clones.map((clone, at) => {
        clone.write(".env", "RESCUED");
        return clone.save(`Entry ${at}`, { findings: [githubToken()], response: "RESPONSE" });
      }),
    );
    await Promise.all(clones.map((clone) => clone.push()));
    for (const clone of clones.slice(0, 4)) {
      await clone.pull();
      expect(await clone.titles()).toEqual(saved.map(({ title }) => title).sort());
    }
    expect(await remote.git("rev-list", "--count", "--glob=refs/checkpoints")).toBe("16");
    expect(await everyObject(remote)).not.toMatch(/RESCUED|RESPONSE|ghp_/);
    expect(clones.flatMap(({ warnings }) => warnings)).toEqual([]);
  });

  it("three clones agree after any saves, pushes, pulls and forgets", SLOW, async () => {
    const action = fc.constantFrom(
      ..."save save push push pull pull forget purge private".split(" "),
    );
    const step = fc.tuple(fc.nat(2), action, fc.nat(100));
    const agree = async (steps: [number, string, number][]) => {
      const { join } = await teamOver(transport);
      const clones = await Promise.all([..."aab"].map(join));
      const expected = new Set<string>();
      for (const [who, what, pick] of steps) {
        const clone = clones[who];
        if (what === "save") expected.add((await clone.save("Shared")).id);
        else if (what === "private") await clone.save("Private", { private: true });
        else if (what === "push" || what === "pull") await clone[what]();
        else {
          const email = `${"aab"[who]}@example.com`;
          const own = (await clone.entries()).filter(({ author }) => author.email === email);
          const id = own[pick % own.length]?.id;
          if (id) await (what === "forget" ? clone.forget(id) : clone.purge({ id }));
          expected.delete(id);
        }
      }
      for (const clone of clones) await clone.push();
      for (const clone of clones) {
        await clone.pull();
        const shared = (await clone.entries()).filter((entry) => !entry.private);
        expect(shared.map(({ id }) => id).sort()).toEqual([...expected].sort());
        expect(clone.warnings.filter((warning) => !warning.includes("was purged"))).toEqual([]);
      }
    };
    const runs = {
      seed: transport.length,
      numRuns: Number(process.env.PROPERTY_RUNS ?? 2),
      endOnFailure: true,
    };
    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 25, maxLength: 30 }), agree),
      runs,
    );
  });
});

describe("a remote that misbehaves", () => {
  async function oneEntryOverHttp() {
    const { remote, join } = await scratchTeam();
    const server = await serveOverHttp(remote);
    const a = await join("a", server.url);
    await a.save("One");
    const subjects = () => remote.git("log", "--format=%s", "--glob=refs/checkpoints");
    return { remote, server, a, subjects };
  }
  const isUpload = (url = "") => url.endsWith("/git-receive-pack");

  it("drops mid-push: the next push sends it once", async () => {
    const { remote, server, a, subjects } = await oneEntryOverHttp();
    server.intercept = (request) =>
      isUpload(request.url) && !!request.once("data", () => request.socket.destroy());
    await expect(a.push()).rejects.toThrow("cannot push to 'origin'");
    server.intercept = undefined;
    await a.push();
    expect(await subjects()).toBe("One");
    await Promise.all([a.git("fsck"), remote.git("fsck")]);
  });

  it("takes a push but loses the answer: that counts as done", async () => {
    const { server, a, subjects } = await oneEntryOverHttp();
    server.intercept = (request, response) => {
      if (isUpload(request.url)) response.end = () => response.destroy();
      return false;
    };
    expect((await a.push()).sent).toHaveLength(1);
    expect(await subjects()).toBe("One");
  });

  it("refuses the login: it is asked once", async () => {
    const { server, a } = await oneEntryOverHttp();
    let asked = 0;
    server.intercept = (request, response) =>
      !!request.url?.endsWith("receive-pack") && ++asked > 0 && !!response.writeHead(403).end();
    await expect(a.push()).rejects.toMatchObject({ hint: expect.stringContaining("credentials") });
    expect(asked).toBe(1);
  });

  it("stalls: push and pull time out", async () => {
    const { server, a } = await oneEntryOverHttp();
    server.intercept = () => true;
    await expect(a.push({ withinMs: 200 })).rejects.toThrow("did not answer in time");
    await a.git("config", "checkpoint.timeout", "0.2");
    await expect(a.pull()).rejects.toThrow("timed out");
  });

  it("rejects in words of its own: it is retried, but not for ever", async () => {
    const { remote, a, subjects } = await oneEntryOverHttp();
    const hook = (script: string) =>
      chmodSync(remote.write("hooks/pre-receive", `#!/bin/sh\n${script}\n`), 0o755);
    hook("echo 'No such refs here'; exit 1");
    await expect(a.push()).rejects.toThrow("No such refs here");
    hook("test -e tried || { touch tried; echo 'Busy'; exit 1; }");
    await a.push();
    expect(await subjects()).toBe("One");
  });
});
