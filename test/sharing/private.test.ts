import { describe, expect, it } from "vitest";
import { Agent } from "../agents/support.js";
import { entryNumber, plant } from "../support/records.js";
import { LOG_REF } from "../support/stored.js";
import { everyObject, scratchTeam, type Member } from "./team.js";

const ANSWER = "The race is in the refresh path: two requests each rotate the session at once.";
const LABEL = "acquire the competitor";

async function member() {
  const { remote, join } = await scratchTeam();
  return { remote, a: await join("a") };
}

describe("a response from an agent's spool", () => {
  it("stays when its private checkpoint is made shareable", async () => {
    const { remote, a } = await member();
    await new Agent(a).send("turn", { text: `${ANSWER} First.` });
    await new Agent(a).send("turn", { text: ANSWER });
    const { id } = await a.checkpoint("Mine", "--private");
    expect(await a.ok("show", id, "--response")).toContain(ANSWER);
    await a.amend(id, { private: false });
    expect(await a.push({ withResponses: true })).toMatchObject({ leftBehind: { responses: 1 } });
    expect(await everyObject(remote)).toContain("Mine");
    expect(await everyObject(remote)).not.toContain(ANSWER);
  });

  it.each([{}, { automatic: "end" }])("stays with no mark, until given again: %o", async (more) => {
    const { remote, a } = await member();
    const input = { private: true, agent: { name: "claude" }, response: ANSWER, ...more };
    const { id } = await a.save("Mine", input);
    await a.amend(id, { private: false });
    await a.push({ withResponses: true });
    expect(a.warnings).toEqual([expect.stringContaining(`the response of ${id} stays behind`)]);
    expect(await everyObject(remote)).not.toContain(ANSWER);
    await a.amend(id, { response: ANSWER });
    await a.push({ withResponses: true });
    expect(await everyObject(remote)).toContain(ANSWER);
  });

  it("is not confused with one that a person gave", async () => {
    const { remote, a } = await member();
    const { id } = await a.save("Mine", { private: true, response: ANSWER });
    await a.amend(id, { private: false });
    await a.push({ withResponses: true });
    expect(await everyObject(remote)).toContain(ANSWER);
  });
});

const WITHDRAWALS = {
  "made private": (a: Member, id: string) => a.amend(id, { private: true }),
  forgotten: (a: Member, id: string) => a.forget(id),
  purged: (a: Member, id: string) => a.purge({ id }),
  relabelled: (a: Member, id: string) => a.amend(id, { session: "planning" }),
};

async function everythingOut(a: Member) {
  const { sent } = await a.push();
  const files = ["memory", "session"].map((name) => a.ok("render", name, "--stdout"));
  return JSON.stringify([sent, await Promise.all(files)]);
}

describe("a session's label", () => {
  it.each(Object.entries(WITHDRAWALS))("stays once its giver is %s", async (_, withdraw) => {
    const { a } = await member();
    await a.save("Before the label");
    const giver = await a.save("Giver", { session: LABEL });
    expect((await a.save("Heir")).session).toBe(LABEL);
    await withdraw(a, giver.id);
    const out = await everythingOut(a);
    expect(out).toContain("Heir");
    expect(out).not.toContain(LABEL);
    const later = await a.save("Later");
    expect(later.session).not.toBe(LABEL);
    expect(later.sessionId).toBe(giver.sessionId);
  });

  it.each(Object.entries(WITHDRAWALS))(
    "stays with no giver named, once %s",
    async (_, withdraw) => {
      const { a } = await member();
      const author = { name: "Developer A", email: "a@example.com" };
      const common = {
        author,
        session: LABEL,
        sessionId: entryNumber(0).id,
        git: { branch: "main" },
      };
      await plant(await a.open(), LOG_REF, [entryNumber(0, common), entryNumber(1, common)]);
      await withdraw(a, entryNumber(0).id);
      const out = await everythingOut(a);
      expect(out).toContain("Entry 1");
      expect(out).not.toContain(LABEL);
    },
  );

  it("stays when only a private heir is made shareable", async () => {
    const { a } = await member();
    await a.save("Giver", { session: LABEL, private: true });
    await a.amend((await a.save("Heir", { private: true })).id, { private: false });
    await a.save("Later");
    expect(await everythingOut(a)).not.toContain(LABEL);
  });

  it("goes while its giver is shareable, or once it is stated again", async () => {
    const { a } = await member();
    const labels = async () =>
      (await a.push({ dryRun: true })).sent.map(({ record }) => "session" in record);
    const giver = await a.save("Giver", { session: LABEL });
    await a.save("Heir");
    expect(await labels()).toEqual([true, true]);
    await a.amend(giver.id, { private: true });
    await a.save("Again", { session: LABEL });
    await a.save("Its heir");
    expect(await labels()).toEqual([false, true, true]);
  });
});
