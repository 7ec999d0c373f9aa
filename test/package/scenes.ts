import { utimesSync } from "node:fs";
import { writeSession, type Event } from "../resume/sessions.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";

const MINUTE = 60_000;

/** A Claude Code session on the current branch that ended without a word. */
async function killedSession(repo: Scratch, events: Event[], ago: number) {
  const branch = await repo.git("branch", "--show-current");
  return writeSession(repo, "claude", events, { ago, branch });
}

/**
 * What happens between a page's commands, by the words of its `<!-- scene: … -->` comment.
 * A scene may return another folder for the page to go on in.
 */
export const SCENES: Record<string, (repo: Scratch) => Promise<Scratch | void>> = {
  async "an agent dies while fixing a race"() {
    const repo = await scratchRepo();
    await repo.commit("Add the login", { "src/auth.ts": "refresh();\n" });
    await repo.git("switch", "--quiet", "--create", "refresh");
    repo.write("src/auth.ts", "pending ??= refresh();\n");
    const beforeTheRun = new Date(Date.now() - 13 * MINUTE);
    utimesSync(repo.write("test/race.test.ts", "refreshTwice();\n"), beforeTheRun, beforeTheRun);
    const failure = "FAIL test/race.test.ts: expected 1 refresh, got 2";
    const events = [
      { ask: "Why are users logged out at random? Leave the public API alone." },
      { answer: "Two tabs refresh the token at once, and each revokes the other." },
      { ask: "Fix the refresh race and add a test" },
      { read: "src/auth.ts" },
      { edit: "test/race.test.ts" },
      { run: "npm test", exit: 1, output: failure },
      { say: "The test reproduces it. Now I will share one promise between callers." },
      { edit: "src/auth.ts" },
      { run: "npm test" },
    ];
    await killedSession(repo, events, 12 * MINUTE);
    return repo;
  },

  async "the project has a remote"(repo) {
    await repo.git("init", "--quiet", "--bare", "../origin.git");
    await repo.git("remote", "add", "origin", "../origin.git");
    await repo.git("push", "--quiet", "origin", "main", "refresh");
  },

  async "an agent dies while adding retries"(repo) {
    const prompt = "Add retries to the token refresh";
    const payload = {
      hook_event_name: "UserPromptSubmit",
      session_id: "claude-1",
      transcript_path: await killedSession(repo, [{ ask: prompt }], 0),
      cwd: repo.dir,
      prompt,
    };
    await repo.ok("hook", "prompt", "--agent", "claude", { input: JSON.stringify(payload) });
    repo.write("retry.js", "export const retry = (call) => call().catch(call);\n");
    repo.write("auth.js", 'import { retry } from "./retry.js";\n');
    const events = [
      { ask: prompt },
      { edit: "retry.js" },
      { edit: "auth.js" },
      { run: "npm test" },
    ];
    await killedSession(repo, events, 0);
  },
};
