import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pathWithCommand, PROJECT } from "../support/environment.mjs";
import { scratchFolder, scratchRepo, type Scratch } from "../support/scratch.js";
import { SLOW } from "../support/slow.js";
import { SCENES } from "./scenes.js";

// These tests play a page from top to bottom. Every command in a `sh` or `console` block must
// succeed, and a `console` block must show what it prints. `-u` writes the real output into the page.

const STEP = /^<!-- scene: (.+) -->$|^```(sh|console)\n([^]*?)^```$/gm;
const COMMANDS = { sh: /^(?:.*\\\n)*.+/gm, console: /(?<=^\$ )(?:.*\\\n)*.+/gm };

/** Masks what differs from run to run: ids, hashes, dates and ages. */
const stable = (text: string) =>
  text
    .replace(/\b[k-z]{16}\b/g, "<id>")
    .replace(/\b[0-9a-f]{7}\b|\b[dqlc]-[0-9a-f]{5}\b/g, "<hash>")
    .replace(/\d{4}-\d\d-\d\d( \d\d:\d\d)?/g, "<date>")
    .replace(/just now|\d+ minutes? ago| +(now|\d+m) /g, "<age>");

/** Runs commands one after another, and keeps the folder that each ends in. */
class Shell {
  private readonly env: Record<string, string>;

  constructor(public folder: Scratch) {
    // On a busy machine, git would otherwise go on before a hook had linked the commit.
    this.env = { PATH: pathWithCommand(folder.path("../bin")), GIT_CHECKPOINT_HOOK_WAIT: "60" };
  }

  async run(command: string) {
    // The suite itself needs `npm ci` and is `npm test`, and `npm run test:install` covers installing.
    const runnable = command.replace(/\bnpm (ci|test|install -g \.)(?= &&|$)/g, "true");
    const script = `{ ${runnable}\n} 2>&1 && pwd >&2`;
    const { status, stdout, stderr } = await this.folder.exec("sh", "-c", script, {
      env: this.env,
    });
    expect(status, `${command}\n${stdout}`).toBe(0);
    this.folder = this.folder.at(stderr.trimEnd());
    return stdout;
  }
}

async function play(page: string, start: Scratch) {
  const path = join(PROJECT, page);
  const shown = readFileSync(path, "utf8");
  const shell = new Shell(start);
  const blocks: string[] = [];
  for (const [step, scene, language, body] of shown.matchAll(STEP)) {
    if (scene) shell.folder = (await SCENES[scene](shell.folder)) ?? shell.folder;
    let transcript = "";
    for (const command of scene ? [] : body.match(COMMANDS[language])) {
      transcript += `$ ${command}\n${await shell.run(command)}`;
    }
    blocks.push(language === "console" ? `\`\`\`console\n${transcript}\`\`\`` : step);
  }
  expect(blocks.length).toBeGreaterThan(0);
  const played = shown.replace(STEP, () => blocks.shift());
  await expect(stable(played) === stable(shown) ? shown : played).toMatchFileSnapshot(path);
  return shell.folder;
}

test("the README's commands work, and print what it shows", SLOW, async () => {
  const clone = await scratchRepo();
  const repo = await play("README.md", clone);
  expect(clone.read("snapshot.md")).toContain("Read the guide");
  expect(repo.read("MEMORY.md")).toContain("Lock per user");
  expect(repo.read("checkpoint-timeline.html")).toContain("Token refresh race fixed");
});

test("the guide's commands work, and print what it shows", SLOW, async () => {
  const teammate = await play("docs/guide.md", scratchFolder());
  expect(teammate.read("auth.js")).toContain("export let pending;");
});
