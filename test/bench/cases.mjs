import { randomBytes } from "node:crypto";
import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { seeded } from "../support/random.mjs";
import { git, ROOT, run, runMeasured } from "./machine.mjs";

export const RARE_WORD = "quokka";
const FILES = 200;
export const START = Date.UTC(2024, 0, 1) / 1000;

const random = seeded(1);
const SYLLABLES = "ba co de fi gu ha ke li mo nu pa re si to vu wa ex in or th st an er".split(" ");
const WORDS = Array.from({ length: 8000 }, () =>
  Array.from({ length: 2 + random.below(3) }, () => random.pick(SYLLABLES)).join(""),
);
// Cubing makes a few words common and most rare, as in prose.
export const words = (count) =>
  Array.from({ length: count }, () => WORDS[Math.floor(random.next() ** 3 * WORDS.length)]).join(
    " ",
  );
const some = (most, length) => Array.from({ length: random.below(most + 1) }, () => words(length));
export const authorNumber = (at) =>
  at === 0
    ? { name: "A. Developer", email: "dev@example.com" }
    : { name: `Author ${at}`, email: `author${at}@example.com` };

export function makeHistory(dir, commits) {
  git(ROOT, "init", "--quiet", dir);
  const file = (at, text) =>
    `M 100644 inline src/file${at % FILES}.ts\ndata ${text.length}\n${text}\n`;
  const stream = Array.from({ length: commits }, (_, at) => {
    const subject = words(5);
    const others =
      at === 0 ? Array.from({ length: FILES }, (_, each) => file(each, words(40))) : [];
    const person = `A. Developer <dev@example.com> ${START + at * 3600} +0000`;
    return `commit refs/heads/main\ncommitter ${person}\ndata ${subject.length}\n${subject}\n${others.join("")}${file(at, words(40))}`;
  });
  run(dir, ["git", "fast-import", "--quiet"], stream.join(""));
  // fast-import chains its deltas the wrong way round, which no real history does for long.
  git(dir, "repack", "-adfq");
  git(dir, "reset", "--quiet", "--hard");
  return git(dir, "rev-list", "--reverse", "main").split("\n");
}

/** Entries spread over the history, in sessions of about 25 for each author. One in ten has a response. */
export function* makeEntries(count, authors, commits) {
  for (let at = 0; at < count; at++) {
    const position = (at / count) * commits.length;
    const stretch = Math.floor(at / authors / 25);
    yield {
      createdAt: new Date((START + Math.floor(position * 3600)) * 1000).toISOString(),
      author: authorNumber(at % authors),
      title: words(7) + (at === 3 ? ` ${RARE_WORD}` : ""),
      session: `${WORDS[stretch]} ${WORDS[at % authors]}`,
      status: words(4),
      findings: some(3, 12),
      decisions: some(2, 14),
      next: [words(9)],
      questions: some(1, 10),
      lessons: some(1, 12),
      git: {
        branch: stretch % 3 === 0 ? "main" : `feature/${WORDS[stretch]}`,
        head: commits[Math.floor(position)],
        subject: words(5),
        // The first is the file that the next commit changes.
        changes: [Math.floor(position) + 1, ...some(3, 1).map(() => random.below(FILES))].map(
          (file) => ({ status: " M", path: `src/file${file % FILES}.ts` }),
        ),
      },
      response: at % 10 === 1 ? words(100 + random.below(400)) : undefined,
    };
  }
}

export function importEntries(dir, entries) {
  const file = join(ROOT, "entries.jsonl");
  // A million entries are too many for one string.
  const output = openSync(file, "w");
  for (const entry of entries) writeFileSync(output, `${JSON.stringify(entry)}\n`);
  closeSync(output);
  const { ms, mb } = runMeasured(dir, ["git", "checkpoint", "import", file]);
  rmSync(file);
  return { ms, mb };
}

export function cloneAs(remote, dir, { name, email }) {
  git(ROOT, "clone", "--quiet", "--no-local", remote, dir);
  git(dir, "config", "user.name", name);
  git(dir, "config", "user.email", email);
}

const packedBytes = (dir) =>
  Number(/size-pack: (\d+)/.exec(git(dir, "count-objects", "-v"))[1]) * 1024;

/** Builds a case once, and remembers what was measured while building it. */
export function once(name, build) {
  const [base, factsFile] = [join(ROOT, name), join(ROOT, `${name}.json`)];
  if (!existsSync(factsFile)) {
    console.error(`Building the ${name} case…`);
    rmSync(base, { recursive: true, force: true });
    mkdirSync(base);
    writeFileSync(factsFile, JSON.stringify(build(join(base, "work"), base) ?? {}));
  }
  return {
    name,
    dir: join(base, "work"),
    mate: join(base, "mate"),
    ...JSON.parse(readFileSync(factsFile, "utf8")),
  };
}

/** A clone with hooks, a remote and a teammate. With `pulled`, other authors' entries come by `pull`. */
export function logCase(name, { count, authors, commits, pulled = false }) {
  return once(name, (dir, base) => {
    const entries = [...makeEntries(count, authors, makeHistory(dir, commits))];
    const remote = join(base, "remote.git");
    git(ROOT, "clone", "--quiet", "--bare", "--no-local", dir, remote);
    // Leaves room to pad snapshot.md to 2 MB.
    git(dir, "config", "checkpoint.snapshotLimit", "1000");
    git(dir, "remote", "add", "origin", remote);
    git(dir, "gc", "--quiet");
    const before = packedBytes(dir);
    const by = (at) => entries.filter((_, number) => number % authors === at);
    importEntries(dir, pulled ? by(0) : entries);
    for (let at = 1; pulled && at < authors; at++) {
      cloneAs(remote, join(base, "other"), authorNumber(at));
      importEntries(join(base, "other"), by(at));
      git(join(base, "other"), "checkpoint", "push", "--with-responses");
      rmSync(join(base, "other"), { recursive: true });
    }
    git(dir, "gc", "--quiet", "--prune=now");
    const bytesPerEntry = (packedBytes(dir) - before) / count;
    cloneAs(remote, join(base, "mate"), authorNumber(99));
    for (const args of [["init"], ["push"], ["pull"]]) git(dir, "checkpoint", ...args);
    git(remote, "gc", "--quiet");
    git(dir, "gc", "--quiet");
    const oldest = JSON.parse(
      git(dir, "checkpoint", "log", "--json", "--until", entries[0].createdAt),
    ).id;
    return { bytesPerEntry, oldest };
  });
}

/** A log of one import, with hooks, a correction and a forgotten entry, and no remote. */
export function importedCase(count, commits) {
  return once(`imported-${count}`, (dir) => {
    const imported = importEntries(dir, makeEntries(count, 20, makeHistory(dir, commits)));
    const checkpoint = (...args) => git(dir, "checkpoint", ...args);
    const saved = () => JSON.parse(checkpoint("-m", words(7), "--json")).id;
    // Git would otherwise pack in the middle of a run. Looking for deltas would only slow this.
    git(dir, "-c", "pack.window=0", "gc", "--quiet");
    checkpoint("init");
    checkpoint("amend", saved(), "--decision", words(14));
    checkpoint("forget", saved());
    const first = git(dir, "rev-list", "--max-parents=0", "refs/checkpoints/log");
    return { imported, oldest: JSON.parse(git(dir, "show", `${first}:entry.json`)).id };
  });
}

/** Appends hand-written entries until a file has 2 MB. */
export function padFile(path, heading) {
  while (readFileSync(path).length < 2e6) {
    const entry = () =>
      `\n${heading}\n\n${some(30, 14)
        .map((line) => `- ${line}\n`)
        .join("")}\n---\n`;
    appendFileSync(path, Array.from({ length: 100 }, entry).join(""));
  }
}

export const wideTreeCase = () =>
  once("wide", (dir) => {
    git(ROOT, "init", "--quiet", dir);
    for (let at = 0; at < 100_000; at++) {
      if (at % 100 === 0) mkdirSync(join(dir, `folder${at / 100}`));
      writeFileSync(join(dir, `folder${Math.floor(at / 100)}`, `file${at}`), `${at % 100}`);
    }
    git(dir, "add", ".");
    git(dir, "commit", "--quiet", "-m", "Many files");
    writeFileSync(join(dir, "folder0/file0"), "changed");
  });

export const untrackedCase = (count = 50_000) =>
  once(`untracked-${count}`, (dir) => {
    makeHistory(dir, 1);
    for (let at = 0; at < count; at++) {
      if (at % 100 === 0) mkdirSync(join(dir, "deps", `${at / 100}`), { recursive: true });
      writeFileSync(join(dir, "deps", `${Math.floor(at / 100)}`, `${at}.js`), `${at}`);
    }
  });

export const bigPackCase = () =>
  once("pack", (dir) => {
    makeHistory(dir, 10);
    const blobs = Array.from({ length: 500 }, (_, at) => [
      Buffer.from(`M 100644 inline blob${at}\ndata ${2 ** 20}\n`),
      randomBytes(2 ** 20),
    ]);
    const commit = `commit refs/heads/assets\ncommitter A <dev@example.com> ${START} +0000\ndata 6\nAssets\n`;
    const store = ["git", "-c", "pack.compression=0"];
    run(
      dir,
      [...store, "fast-import", "--quiet"],
      Buffer.concat([Buffer.from(commit), ...blobs.flat()]),
    );
    git(dir, "checkpoint", "-m", "In the pack too");
    run(dir, [...store, "repack", "-adq", "--window=0"]);
  });
