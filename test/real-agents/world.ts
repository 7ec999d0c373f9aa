import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { delimiter, join } from "node:path";
import { onTestFinished } from "vitest";
import { sealedEnvironment } from "../support/environment.mjs";
import { Scratch } from "../support/scratch.js";
import type { Driver } from "./drivers/driver.js";
import { readHookCalls, writeCommand } from "./hook-calls.js";
import { MockModel, type Step } from "./mock/model.js";
import { assertOffline } from "./namespace.mjs";
import { killProcessesIn, processesIn, until } from "./processes.js";
import { Run } from "./run-result.js";

export interface RunOptions {
  /** Goes on with the agent's last session. */
  resume?: boolean;
  /** Gives the agent no permission beyond its defaults and what `init` wrote. */
  defaultPermissions?: boolean;
  /** Kills the agent after the last step, as soon as its transcript holds this text. */
  killAfter?: string;
  /** Where it starts, if not in the story's repository. */
  in?: Scratch;
}

const { AGENT_PROGRAMS = "", SCRATCH_ROOT = "" } = process.env;

/** The checkpoint from before the story. */
export const EARLIER = { title: "Parser split in two", next: "Benchmark the tokeniser" };
/** What `node test.js` prints. */
export const TEST_FAILURE = "2 + 2 gave 0";

/** A home, a repository and a mock model, for one story. */
export class World {
  private constructor(
    readonly root: string,
    readonly repo: Scratch,
    private readonly model: MockModel,
  ) {}

  /** The agents are ready to talk to the mock, and `init` has not run. */
  static async create(story: string, agents: Driver[]) {
    assertOffline();
    const root = fs.mkdtempSync(join(SCRATCH_ROOT, `${agents[0].name}-${story}-`));
    for (const name of ["project", "tmp"]) fs.mkdirSync(join(root, name));
    writeCommand(join(root, "bin"), join(root, "hooks"));
    const repo = new Scratch(join(root, "project"), {
      ...sealedEnvironment(join(root, "home")),
      PATH: join(root, "bin") + delimiter + process.env.PATH,
      TMPDIR: join(root, "tmp"),
      SHELL: "/bin/bash",
    });
    const model = await new MockModel(join(root, "requests")).listen();
    onTestFinished(() => {
      killProcessesIn(root);
      model.close();
    });
    for (const [path, value] of agents.flatMap((a) =>
      Object.entries(a.settings(model.url, root)),
    )) {
      repo.write(join(repo.home, path), typeof value === "string" ? value : JSON.stringify(value));
    }
    await repo.git("init", "--quiet");
    // The words of the failure are in no command, so only the test's own output has them.
    const failingTest = 'console.error(["2 + 2", "gave", 0].join(" "));\nprocess.exit(1);\n';
    await repo.commit("Start the project", { "test.js": failingTest });
    return new World(root, repo, model);
  }

  /** As a user has it: `init --agent` has run, its files are committed, and one checkpoint exists. */
  static async initialised(story: string, agents: Driver[]) {
    const world = await World.create(story, agents);
    const { repo } = world;
    await repo.git("checkpoint", "init", ...agents.flatMap(({ name }) => ["--agent", name]));
    await repo.git("add", "--all");
    await repo.commit("Set up the agents");
    await repo.checkpoint(EARLIER.title, "--next", EARLIER.next);
    return world;
  }

  /** Gives the agent a prompt, has the model play the steps, and waits until all is still. */
  async run(agent: Driver, prompt: string, steps: Step[], options: RunOptions = {}) {
    const { resume = false, defaultPermissions, killAfter, in: place = this.repo } = options;
    const earlierCalls = this.hookCalls().length;
    let hang = () => {};
    const hung = new Promise<"hung">((resolve) => (hang = () => resolve("hung")));
    this.model.play(killAfter ? [...steps, { hang }] : steps, agent.compaction, agent.thinkMs);

    const args = [...agent.args(prompt, resume), ...(defaultPermissions ? [] : agent.permissions)];
    const status = await Promise.race([this.exec(agent, args, place), hung]);
    if (killAfter && status === "hung") await this.kill(agent, killAfter);
    else if (killAfter || status !== 0 || this.model.stepsLeft > 0) {
      const said = fs.readFileSync(join(this.root, "agent.log"), "utf8").slice(-2000);
      throw new Error(
        `${agent.name} exited with ${status} and ${this.model.stepsLeft} steps to go:\n${said}`,
      );
    }
    await until(`${agent.name}'s processes end`, () => processesIn(this.root).length === 0);
    const calls = this.hookCalls();
    return new Run(this.model.requests, calls, calls.slice(earlierCalls)).checkHooks();
  }

  /** Runs the agent's program, and returns its exit status. */
  async exec(agent: Driver, args: string[], place = this.repo) {
    const output = fs.openSync(join(this.root, "agent.log"), "a");
    const own = agent.env(this.model.url, join(SCRATCH_ROOT, "cache"));
    const child = spawn(join(AGENT_PROGRAMS, agent.name), args, {
      cwd: place.dir,
      env: { ...place.env, ...own, PWD: place.dir },
      stdio: ["ignore", output, output],
    });
    fs.closeSync(output);
    const [status] = await once(child, "exit");
    return status as number | null;
  }

  /** The log, newest first, without the entries that only keep the files before a request. */
  async entries() {
    return (await this.repo.lines("log")).filter(({ automatic }) => automatic !== "prompt");
  }

  /** What the agents' hooks saved, newest first. */
  async hookSaves() {
    return (await this.entries()).filter(({ automatic, agent }) => automatic && agent);
  }

  async response(entry?: { id: string; responseInfo?: object }) {
    return entry?.responseInfo ? this.repo.ok("show", entry.id, "--response") : "";
  }

  hookCalls() {
    return readHookCalls(join(this.root, "hooks"));
  }

  /** The paths of the files that hold the agent's sessions. */
  transcripts(agent: Driver) {
    const { home } = this.repo;
    const folder = join(home, agent.transcripts.folder);
    const names = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : [];
    return (names as string[])
      .filter((name) => agent.transcripts.file.test(name))
      .map((name) => join(folder, name));
  }

  private async kill(agent: Driver, text: string) {
    const holdsText = (path: string) => fs.readFileSync(path).includes(text);
    await until(`the transcript has '${text}'`, () => this.transcripts(agent).some(holdsText));
    await until(`${agent.name} is dead`, () => {
      killProcessesIn(this.root);
      return processesIn(this.root).length === 0;
    });
  }
}
