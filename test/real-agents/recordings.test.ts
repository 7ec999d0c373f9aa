// Part of `npm test`: no agent runs here. The product is fed what the real ones wrote.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parsePayload } from "../../src/agents/payload.js";
import { Recording, RECORDINGS } from "../support/recordings.js";
import { scratchRepo } from "../support/scratch.js";
import { DRIVERS } from "./drivers/list.js";
import { PACKAGES } from "./install.mjs";
import { USAGE } from "./mock/model.js";
import { WORK } from "./scripts.js";

const NAMES = ["finished", "killed", "compacted"] as const;

describe.each(DRIVERS)("what $name recorded", ({ name: agent, tools }) => {
  const todos = tools.todo ? [WORK.todo] : [];

  async function load(name: (typeof NAMES)[number]) {
    const repo = await scratchRepo();
    return { repo, recording: new Recording(repo, agent, name) };
  }

  /** Runs every hook in turn, and returns what they told the agent. */
  async function replay(name: (typeof NAMES)[number]) {
    const { repo, recording } = await load(name);
    await repo.checkpoint("Parser split in two");
    repo.write(WORK.file, "Check the signs.\n");
    const replies: string[] = [];
    for (const hook of recording.hooks) {
      const result = await recording.send(hook);
      expect(result).toMatchObject({ status: 0, stderr: "" });
      replies.push(result.stdout);
    }
    await recording.writeTranscript();
    const saves = (await repo.lines("log")).filter(
      ({ automatic }) => automatic && automatic !== "prompt",
    );
    return { repo, replies, saves };
  }

  test.each(NAMES)("%s: is of the version that the stories run", (name) => {
    const about = readFileSync(join(RECORDINGS, agent, name, "recording.json"), "utf8");
    expect(JSON.parse(about).version).toBe(PACKAGES[agent].version);
  });

  test.each(NAMES)(
    "%s: each payload tells its agent and session, without --agent",
    async (name) => {
      const { repo, recording } = await load(name);
      const read = recording.hooks.map(({ payload, env }) =>
        parsePayload(Buffer.from(JSON.stringify(payload)), { ...repo.env, ...env }),
      );
      expect(new Set(read.map((payload) => payload.agent))).toEqual(new Set([agent]));
      expect(new Set(read.map(({ sessionId }) => sessionId)).size).toBe(1);
      expect(read[0].sessionId).not.toContain("unidentified");
    },
  );

  test("a finished session gets a brief, and is saved once", async () => {
    const { repo, replies, saves } = await replay("finished");
    expect(replies.filter((reply) => reply.includes("Parser split in two"))).toHaveLength(1);
    const requests = 3 + todos.length;
    expect(saves).toMatchObject([
      {
        automatic: "end",
        private: true,
        session: WORK.request,
        next: todos,
        agent: { name: agent, model: expect.any(String) },
        tokens: { total: requests * (USAGE.input + USAGE.output) },
      },
    ]);
    expect(await repo.ok("show", saves[0].id, "--response")).toBe(WORK.answer);
  });

  test("a compaction is saved, and the last save has the answer and not the summary", async () => {
    const { repo, saves } = await replay("compacted");
    expect(saves.filter(({ automatic }) => automatic === "compact")).toHaveLength(1);
    expect(saves[0]).toMatchObject({ session: WORK.request, next: todos });
    expect(await repo.ok("show", saves[0].id, "--response")).toBe(WORK.answer);
  });

  test("a killed session is in the brief, with hooks and without", async () => {
    const hooked = await replay("killed");
    const bare = await load("killed");
    await bare.recording.writeTranscript();
    for (const { repo } of [hooked, bare]) {
      const brief = await repo.ok("resume");
      for (const fact of [WORK.request, WORK.finding, "node test.js", ...todos]) {
        expect(brief).toContain(fact);
      }
    }
  });

  test.each(["finished", "compacted"] as const)("%s: --transcript auto finds it", async (name) => {
    const { repo, recording } = await load(name);
    await recording.writeTranscript();
    const entry = await repo.checkpoint("Adder examined", "--transcript", "auto");
    expect(entry).toMatchObject({ session: WORK.request, next: todos, agent: { name: agent } });
    expect(await repo.ok("show", entry.id, "--response")).toBe(WORK.answer);
  });
});
