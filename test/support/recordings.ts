import * as fs from "node:fs";
import { dirname, join } from "node:path";
import initSqlJs from "sql.js";
import { PROJECT } from "./environment.mjs";
import type { Scratch } from "./scratch.js";

export const RECORDINGS = join(PROJECT, "fixtures", "agents");
/** The folders that every recording claims to be from. */
export const NEUTRAL = { home: "/home/dev", project: "/home/dev/project" };

/** A path as agents put it in the name of a folder. */
export const slug = (path: string) => path.replace(/[^a-zA-Z0-9]/g, "-");

export interface RecordedHook {
  /** The words after `git checkpoint`. */
  args: string[];
  env: Record<string, string>;
  /** How many lines the transcript had when the hook ran. A database has none. */
  lines?: number;
  payload: Record<string, unknown>;
}

/** A real agent's session, moved into a scratch repository and into the present. */
export class Recording {
  readonly hooks: RecordedHook[];
  /** Where the agent keeps the transcript. It exists once it has been written. */
  readonly transcriptPath: string;
  private readonly todosPath?: string;
  private linesWritten = 0;

  constructor(
    private readonly repo: Scratch,
    private readonly agent: string,
    private readonly name: "finished" | "killed" | "compacted",
  ) {
    this.hooks = this.lines("hooks.jsonl").map((line) => JSON.parse(line));
    const { transcript, markers = {}, todos } = JSON.parse(this.text("recording.json"));
    this.transcriptPath = join(repo.home, transcript);
    this.todosPath = todos && join(dirname(this.transcriptPath), todos);
    for (const [path, text] of Object.entries<string>(markers)) {
      repo.write(join(dirname(this.transcriptPath), path), text);
    }
  }

  /** Writes the transcript up to a line, or all of it. */
  async writeTranscript(upTo = Infinity) {
    fs.mkdirSync(dirname(this.transcriptPath), { recursive: true });
    if (this.transcriptPath.endsWith(".db")) {
      return this.writeDatabase(this.transcriptPath, "transcript.sql");
    }
    if (this.todosPath) await this.writeDatabase(this.todosPath, "todos.sql");
    const lines = this.lines("transcript.jsonl").slice(this.linesWritten, upTo);
    if (lines.length > 0) fs.appendFileSync(this.transcriptPath, datedNow(`${lines.join("\n")}\n`));
    this.linesWritten += lines.length;
  }

  /** Runs one of the hooks as the agent did, with as much of the transcript as it had then. */
  async send({ args, env, lines, payload }: RecordedHook) {
    // A database is recorded only as it ended, so it is written once the agent has been at work.
    const isBeforeWork = args[1] === "start" || args[1] === "prompt";
    if (lines !== undefined || !isBeforeWork) await this.writeTranscript(lines);
    return this.repo.run(...args, { env, input: datedNow(JSON.stringify(payload)) });
  }

  private async writeDatabase(path: string, dump: string) {
    const database = new (await initSqlJs()).Database();
    database.exec(datedNow(this.text(dump)));
    fs.writeFileSync(path, database.export());
    database.close();
  }

  private text(file: string) {
    const { dir, home } = this.repo;
    // Forward slashes need no escaping in JSON or SQL, and Windows takes them too.
    const [project, user] = [dir, home].map((path) => path.replaceAll("\\", "/"));
    const places = {
      [NEUTRAL.project]: project,
      [NEUTRAL.home]: user,
      // Pi replaces only the separators.
      [`-${slug(NEUTRAL.project)}--`]: `--${project.replace(/^\//, "").replace(/[/:]/g, "-")}--`,
      [slug(NEUTRAL.project)]: slug(dir),
    };
    const text = fs.readFileSync(join(RECORDINGS, this.agent, this.name, file), "utf8");
    return text.replace(new RegExp(Object.keys(places).join("|"), "g"), (found) => places[found]);
  }

  private lines(file: string) {
    return this.text(file).trimEnd().split("\n");
  }
}

/** The product passes over old sessions, so the tests would otherwise fail as the recordings age. */
function datedNow(text: string) {
  const now = new Date();
  return text
    .replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z/g, now.toISOString())
    .replace(/(?<=[:,] ?)\d{13}(?=[,})])/g, String(now.getTime()));
}
