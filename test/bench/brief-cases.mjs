import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { authorNumber, importEntries, makeHistory, once, START, words } from "./cases.mjs";
import { git, HOME, run } from "./machine.mjs";

const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const claudeFolder = (cwd) => join(HOME, ".claude/projects", cwd.replace(/[^a-zA-Z0-9]/g, "-"));

function put(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** A Claude Code session of turns with 20 calls each, killed in its last. */
function writeSession(cwd, bytes) {
  const path = join(claudeFolder(cwd), "killed.jsonl");
  const [source, output] = [words(500), words(150)];
  let serial = 0;
  const record = (type, content, stop_reason) => ({
    ...{
      parentUuid: serial ? `u${serial}` : null,
      isSidechain: false,
      cwd,
      sessionId: "killed",
      gitBranch: "main",
      type,
    },
    message: {
      role: type,
      content,
      ...(type === "assistant" && { id: `m${serial}`, stop_reason }),
    },
    ...{ uuid: `u${++serial}`, timestamp: new Date().toISOString() },
  });
  const calls = [
    ["Read", { file_path: "src/file7.ts" }, source],
    ["Edit", { file_path: "src/file7.ts", new_string: output }, "ok"],
    ["Grep", { pattern: "retry" }, output],
    ["Bash", { command: "npm test" }, output],
  ];
  const turn = (request) => [
    record("user", request),
    ...Array.from({ length: 20 }, (_, at) => {
      const [id, [name, input, content]] = [`t${serial}`, calls[at % calls.length]];
      return [
        ...(at % 4 === 0
          ? [record("assistant", [{ type: "text", text: words(20) }], "tool_use")]
          : []),
        record("assistant", [{ type: "tool_use", id, name, input }], "tool_use"),
        record("user", [{ tool_use_id: id, type: "tool_result", content }]),
      ];
    }).flat(),
  ];
  put(path, "");
  for (let size = 0; size < bytes;) {
    const text = jsonl([
      ...turn(words(25)),
      record("assistant", [{ type: "text", text: words(150) }], "end_turn"),
    ]);
    appendFileSync(path, text);
    size += text.length;
  }
  appendFileSync(path, jsonl(turn("Fix the last fault")));
}

/** As many of each agent's as there are, all newer than ours. */
function writeOtherSessions(count) {
  for (let at = 0; at < count; at++) {
    const cwd = `/projects/other-${at}`;
    const meta = {
      type: "session_meta",
      payload: { id: `s${at}`, cwd, instructions: words(2000) },
    };
    put(join(claudeFolder(cwd), "s.jsonl"), jsonl([{ type: "user", parentUuid: null, cwd }]));
    put(join(HOME, `.codex/sessions/2026/01/${at % 50}/rollout-${at}.jsonl`), jsonl([meta]));
    put(join(HOME, `.gemini/tmp/other-${at}/.project_root`), cwd);
  }
}

/** Each is built when it is asked for, since the last fills the home folder. */
export function* sessionCases() {
  for (const [name, bytes, others] of [
    ["A 5 MB transcript", 5e6],
    ["A 500 MB transcript", 5e8],
    ["A 500 KB one, and 2,000 sessions of other projects for each of three agents", 5e5, 2000],
  ]) {
    const { dir } = once(`session-${bytes}`, (folder) => {
      makeHistory(folder, 10);
      writeFileSync(join(folder, "src/file7.ts"), "edited\n");
      git(folder, "checkpoint", "-m", "Before", "--decision", words(14), "--next", words(9));
      writeSession(folder, bytes);
      writeOtherSessions(others ?? 0);
    });
    yield { name, dir };
  }
}

/**
 * Branches of two commits, all deleted: every other one merged, and the rest squashed from commits
 * that the clone lacks. A tenth of the decisions are superseded, and the work is on a new branch.
 */
export function inForceCase(name, { count, decisions, branches }) {
  return once(name, (dir) => {
    const [root] = makeHistory(dir, 1);
    const author = (at) => authorNumber(at % 20);
    const timeOf = (at, step) => START + 3600 + at * 14_400 + step * 600;
    const fileOf = (at) => `src/file${at % 200}.ts`;
    const subjectOf = (at, step) => `Step ${step} of the work on topic ${at}`;
    const commit = (at, step, message, from, merge = "") => {
      const text = words(40);
      const { name, email } = author(at);
      return `commit refs/heads/main\nmark :${at * 3 + step}\ncommitter ${name} <${email}> ${timeOf(at, step)} +0000\ndata ${message.length}\n${message}\nfrom ${from}\n${merge}M 100644 inline ${fileOf(at)}\ndata ${text.length}\n${text}\n`;
    };
    const stream = Array.from({ length: branches }, (_, at) => {
      const base = at ? `:${at * 3}` : root;
      if (at % 2)
        return commit(
          at,
          3,
          `Topic ${at} (#${at})\n\n* ${subjectOf(at, 1)}\n\n* ${subjectOf(at, 2)}`,
          base,
        );
      const merge = commit(
        at,
        3,
        `Merge pull request #${at} from team/topic-${at}`,
        base,
        `merge :${at * 3 + 2}\n`,
      );
      return (
        commit(at, 1, subjectOf(at, 1), base) +
        commit(at, 2, subjectOf(at, 2), `:${at * 3 + 1}`) +
        merge
      );
    });
    run(dir, ["git", "fast-import", "--quiet"], stream.join(""));
    git(dir, "repack", "-adfq");
    git(dir, "reset", "--quiet", "--hard");
    const heads = new Map(
      git(dir, "log", "--format=%s:%H")
        .split("\n")
        .map((line) => line.split(":")),
    );
    const idOf = (number) =>
      number
        .toString(16)
        .padStart(16, "0")
        .replace(/./g, (digit) => "klmnopqrstuvwxyz"[parseInt(digit, 16)]);
    const every = Math.floor(count / decisions);
    const entries = Array.from({ length: count }, (_, number) => {
      const at = Math.floor((number / count) * branches);
      const decides = number % every === 0 && number / every < decisions;
      const supersedes = decides && (number / every) % 10 === 4;
      return {
        id: idOf(number),
        createdAt: new Date(
          (timeOf(at, 2) + (number % (count / branches)) + 1) * 1000,
        ).toISOString(),
        ...{
          author: author(at),
          title: words(7),
          next: [words(9)],
          decisions: decides ? [words(14)] : [],
        },
        retires: supersedes
          ? [{ kind: "decision", entry: idOf(number - 3 * every), index: 0 }]
          : undefined,
        git: {
          branch: `topic-${at}`,
          head: heads.get(subjectOf(at, 2)) ?? at.toString(16).padStart(40, "a"),
          subject: subjectOf(at, 2),
          changes: [{ status: " M", path: fileOf(at) }],
        },
      };
    });
    importEntries(dir, entries);
    git(dir, "gc", "--quiet", "--prune=now");
    git(dir, "switch", "--quiet", "-c", "next");
    writeFileSync(join(dir, fileOf(1)), "edited\n");
    git(dir, "checkpoint", "-m", "Today", "--decision", words(14));
    const found = git(dir, "checkpoint", "decisions", "--all", "--json").split("\n").length;
    if (found !== decisions + 1)
      throw new Error(`${found} of ${decisions + 1} decisions reach the branch`);
  });
}
