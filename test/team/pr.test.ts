import { expect, test } from "vitest";
import { save } from "../../src/index.js";
import { scratchTeam } from "../sharing/team.js";
import { scratchRepo } from "../support/scratch.js";
import { describePr, work } from "./support.js";

const withoutHashes = (text: string) => text.replace(/\b[0-9a-f]{7}\b/g, "<hash>");

async function onFeature() {
  const team = await scratchTeam();
  const ann = await team.join("ann");
  await ann.git("switch", "-qc", "feature");
  return { team, ann };
}

test("it describes every author's work on the branch, and the same for a reviewer", async () => {
  const team = await scratchTeam();
  const ann = await team.join("ann");
  await ann.save("On main", { decisions: ["Retry 5 times", "Tabs, not spaces"] });
  await ann.git("switch", "-qc", "feature");
  await ann.save("Race reproduced", {
    findings: ["Fails 7 of 100 runs"],
    decisions: ["Use a mutex"],
    questions: ["401 or 403? Ask @sec", "Which lock?"],
    context: ["A token works once"],
  });
  await work(ann, "Guard the refresh");
  await save(
    await ann.open(),
    {
      title: "Mutex dropped",
      decisions: ["Share a promise: it refreshes once"],
      next: ["Tune it"],
    },
    { supersede: ["mutex"], resolve: ["Which lock"] },
  );
  await ann.git("push", "-q", "origin", "feature");
  await ann.push();
  const ben = await team.join("ben", undefined, "--branch", "feature");
  await ben.pull();
  await work(ben, "Tune the retries");
  await ben.checkpoint(
    "Retries tuned",
    ...["--supersede", "Retry 5", "--decision", "Retry 3 times", "--status", "Ready"],
    ...["--lesson", "Fake timers hide it", "--finding", "All runs pass", "--next", "Load-test"],
    ...["--done", "Tune it"],
  );
  await ben.git("push", "-q");
  await ben.push();
  const text = await ben.ok("render", "pr");
  expect(withoutHashes(text)).toMatchInlineSnapshot(`
    "## What and why

    - Race reproduced _(Developer ANN)_
    - Mutex dropped _(Developer ANN)_
    - Retries tuned _(Developer BEN)_

    **Status:** Ready _(Developer BEN)_

    **Context:** A token works once _(Developer ANN)_

    ## Decisions

    - Share a promise: it refreshes once _(Developer ANN)_
    - Retry 3 times _(Developer BEN)_

    ## Tried and dropped

    - **Dropped:** Use a mutex _(Developer ANN)_
      - Instead: Share a promise: it refreshes once
    - **Dropped:** Retry 5 times _(Developer ANN; decided before this branch)_
      - Instead: Retry 3 times
    - **Lesson:** Fake timers hide it _(Developer BEN)_

    ## Evidence

    - All runs pass _(Developer BEN; current)_
    - Fails 7 of 100 runs _(Developer ANN; possibly stale: recorded at <hash>, 2 commits ago)_

    ## Open questions

    - 401 or 403? Ask \`@sec\` _(Developer ANN)_

    ## Remaining steps

    - Load-test _(Developer BEN)_

    _From 3 checkpoints by Developer ANN, Developer BEN, at <hash> against \`origin/main\`._
    "
  `);

  const reviewer = await team.join("cy");
  await reviewer.pull();
  await reviewer.git("switch", "-q", "--detach", "origin/feature");
  expect(await describePr(reviewer)).toBe(text);
  await reviewer.save("Elsewhere", { git: { branch: "other" } });
  expect(await reviewer.ok("render", "session", "--stdout")).toMatch(/Saved by: Developer/);
  expect(await ben.git("status", "--porcelain")).toBe("");
});

test("it holds no secret, no path of this machine and nothing of a private checkpoint", async () => {
  const { ann } = await onFeature();
  const token = `ghp_${"a1B2".repeat(9)}`;
  await ann.save("Hidden title", {
    private: true,
    session: "Hidden label",
    decisions: ["Hidden plan"],
  });
  await ann.save("Open", { decisions: [`Use ${token} from ${ann.dir}/.env`, "Cache it"] });
  await ann.checkpoint(
    "Hidden again",
    "--private",
    "--supersede",
    "Cache it",
    "--decision",
    "Hidden way",
  );
  await ann.save("Hidden talk", {
    private: true,
    conversations: [{ id: "talk", intent: "Hidden goal", next: ["Hidden step"] }],
  });
  await ann.checkpoint(
    "Last",
    "--supersede",
    "Hidden plan",
    "--conversation",
    "talk",
    "--next",
    "Ship",
  );
  const { stdout, stderr } = await ann.run("render", "pr");
  expect(stdout).not.toMatch(/hidden|private|ghp_/i);
  expect(stdout).not.toContain(ann.dir);
  expect(stdout).toContain("[redacted:");
  expect(stdout).toContain("- **Dropped:** Cache it\n");
  expect(stdout).toContain("## Remaining steps\n\n- Ship\n");
  expect(stderr).toContain("left out 3 private checkpoints");
});

test("with only private checkpoints it prints nothing, and its advice works", async () => {
  const { ann } = await onFeature();
  expect(await ann.run("render", "pr")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("no checkpoint describes 'feature' since 'origin/main'"),
  });
  await ann.save("Kept back", { private: true });
  const { status, stdout, stderr } = await ann.run("render", "pr");
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  await ann.ok(...(/'git checkpoint (amend [^']+)'/.exec(stderr)?.[1].split(" ") ?? ["none"]));
  expect((await describePr(ann)).match(/^(?:#|-).*/gm)).toEqual(["## What and why", "- Kept back"]);
});

test("evidence is current until the code changes", async () => {
  const { ann } = await onFeature();
  ann.write("README.md", "# Changed\n");
  await ann.save("Tested", { findings: ["Tests pass"] });
  const verdict = async () =>
    /Tests pass _\((.*)\)_/.exec(withoutHashes(await describePr(ann)))?.[1];
  expect(await verdict()).toBe("on uncommitted changes after <hash>");
  await ann.git("commit", "-qam", "As it was tested");
  expect(await verdict()).toBe("current");
  ann.write("README.md", "# Changed again\n");
  await ann.git("commit", "-qa", "--amend", "--no-edit");
  expect(await verdict()).toBe(
    "possibly stale: recorded on uncommitted changes after <hash>, 1 commit ago",
  );
});

test("the base is the remote's default branch, upstream's in a fork, or the one that is named", async () => {
  const { team, ann } = await onFeature();
  await work(ann, "Lay the ground");
  await ann.save("Ground laid");
  await ann.git("switch", "-qc", "stacked");
  await work(ann, "Build on it");
  await ann.save("Built");
  expect(await describePr(ann)).toMatch(/- Ground laid\n- Built\n[^]*`origin\/main`/);
  expect(await describePr(ann, "feature")).toMatch(/why\n\n- Built\n[^]*`feature`/);
  await expect(describePr(ann, "nope")).rejects.toThrow("'nope' names no branch or commit");

  await ann.git("push", "-q", "origin", "feature:develop");
  await ann.git("remote", "set-head", "origin", "develop");
  expect(await describePr(ann)).toMatch(/why\n\n- Built\n[^]*`origin\/develop`/);
  await ann.git("remote", "add", "-f", "-m", "main", "upstream", team.remote.dir);
  expect(await describePr(ann)).toMatch(/Ground laid[^]*`upstream\/main`/);
  await ann.git("switch", "-q", "main");
  await expect(describePr(ann)).rejects.toThrow("'main' has nothing that 'upstream/main' lacks");
});

test("a conversation gives its goal, evidence, abandoned items and what it waits for", async () => {
  const { ann } = await onFeature();
  const evidence = [{ claim: "It scales", basis: "reported", source: "Load test", result: "2k/s" }];
  const update = {
    id: "load",
    intent: "Survive the sale",
    next: ["Shard it", "Add a queue"],
    evidence,
  };
  await ann.save("Measured", { conversations: [update] } as never);
  await ann.ok(
    "-m",
    "Stuck",
    "--conversation",
    "load",
    "--abandon",
    "Shard",
    "--waiting-user",
    "Which queue?",
  );
  const text = await describePr(ann);
  expect(text).toContain("**Goal:** Survive the sale");
  expect(text).toContain("- **Abandoned:** Shard it");
  expect(text).toContain(
    "- It scales _(reported; current)_\n  - Result: 2k/s\n  - Source: Load test",
  );
  expect(text).toContain(
    "## Open questions\n\n- Which queue?\n\n## Remaining steps\n\n- Add a queue\n",
  );
});

test("it fits a forge's limit, and says what it left out", async () => {
  const { ann } = await onFeature();
  const decisions = Array.from({ length: 300 }, (_, at) => `Decision ${at} ${"word ".repeat(150)}`);
  await ann.save("Many", { decisions });
  const text = await describePr(ann);
  expect(text.length).toBeLessThan(65_536);
  const shown = text.match(/^- Decision/gm)?.length ?? 0;
  expect(shown).toBeGreaterThan(40);
  expect(text).toContain(`_${300 - shown} more left out for length._`);
});

test("in a file it keeps the text around it, and never overwrites an edit", async () => {
  const repo = await scratchRepo();
  await repo.git("switch", "-qc", "feature");
  await repo.checkpoint("First");
  repo.write("../body.md", "Closes #4\r\n");
  const toFile = (...flags: string[]) => repo.run("render", "pr", "-o", "../body.md", ...flags);
  await toFile();
  expect((await toFile("--check")).status).toBe(0);
  await repo.checkpoint("Second");
  expect((await toFile("--check")).status).toBe(1);
  await toFile();
  const text = repo.read("../body.md");
  expect(text).toMatch(/^Closes #4\r\n\r\n## What and why\r\n.*\r\n\r\n- First\r\n- Second\r\n/);
  repo.write("../body.md", text.replace("First", "Mine"));
  expect(await toFile()).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("was edited"),
  });
  expect(repo.read("../body.md")).toContain("Mine");
});
