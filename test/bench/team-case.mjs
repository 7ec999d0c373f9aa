import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { authorNumber, importEntries, makeHistory, once, words } from "./cases.mjs";
import { git, ROOT, run } from "./machine.mjs";

const PER_BRANCH = 25;
/** How long each branch takes, in seconds. So two weeks hold seven branches of each author. */
const STRETCH = 2 * 86_400;

const nameOf = (at) => `topic-${at}`;
const subjectOf = (at, step) => `Step ${step} of the work on topic ${at}`;

/** Of the finished branches, every other one is merged and the rest are squashed. All are deleted. */
function historyOf({ branches, authors, root, timeOf }) {
  const commit = (ref, at, step, message, from, merge = "") => {
    const [text, { name, email }] = [words(40), authorNumber(at % authors)];
    const header = `commit ${ref}\nmark :${at * 3 + step}\ncommitter ${name} <${email}> ${timeOf(at, step / 3)} +0000`;
    return `${header}\ndata ${message.length}\n${message}\nfrom ${from}\n${merge}M 100644 inline src/file${at % 200}.ts\ndata ${text.length}\n${text}\n`;
  };
  const main = "refs/heads/main";
  return Array.from({ length: branches }, (_, at) => {
    const isLive = at >= branches - authors;
    const [start, top] = [at - (at % authors), at].map((each) => (each ? `:${each * 3}` : root));
    const ref = isLive ? `refs/heads/${nameOf(at)}` : main;
    const own = () =>
      commit(ref, at, 1, subjectOf(at, 1), start) +
      commit(ref, at, 2, subjectOf(at, 2), `:${at * 3 + 1}`);
    if (isLive) return own();
    const squash = `Topic ${at} (#${at})\n\n* ${subjectOf(at, 1)}\n\n* ${subjectOf(at, 2)}`;
    if (at % 2) return commit(main, at, 3, squash, top);
    const merge = `Merge pull request #${at} from team/${nameOf(at)}`;
    return own() + commit(main, at, 3, merge, top, `merge :${at * 3 + 2}\n`);
  }).join("");
}

/**
 * A team whose log ends now, seen by one member who has pulled the others'. Each has one live
 * branch, and every checkpoint has findings, a next step and, one time in five, a question.
 */
export function teamCase(name, { count, authors }) {
  return once(name, (dir, base) => {
    const perBranch = Math.min(PER_BRANCH, Math.floor(count / authors));
    const branches = Math.floor(count / perBranch / authors) * authors;
    const start = Math.floor(Date.now() / 1000) - (branches / authors) * STRETCH;
    const timeOf = (at, share) =>
      Math.floor(start + (Math.floor(at / authors) + share * 0.99) * STRETCH) + (at % authors);
    const [root] = makeHistory(dir, 1);
    run(dir, ["git", "fast-import", "--quiet"], historyOf({ branches, authors, root, timeOf }));
    git(dir, "repack", "-adfq");
    const lines = git(dir, "log", "--all", "--format=%s:%H").split("\n");
    const heads = new Map(lines.map((line) => line.split(":")));
    const entryOf = (at, number) => {
      const step = number < perBranch / 2 ? 1 : 2;
      const subject = subjectOf(at, step);
      const head = heads.get(subject) ?? (at * 3 + step).toString(16).padStart(40, "a");
      return {
        createdAt: new Date(
          timeOf(at, 1 / 3 + (number / perBranch) * (2 / 3)) * 1000,
        ).toISOString(),
        ...{ author: authorNumber(at % authors), title: words(7), status: words(4) },
        ...{ findings: [words(12)], next: [words(9)], decisions: number % 2 ? [words(14)] : [] },
        questions: number % 5 ? [] : [words(10)],
        git: { branch: nameOf(at), head, subject, ownHead: true, changes: [] },
      };
    };
    const entriesBy = (author) =>
      Array.from({ length: branches / authors }, (_, round) =>
        Array.from({ length: perBranch }, (_, at) => entryOf(round * authors + author, at)),
      ).flat();

    const [remote, other] = [join(base, "remote.git"), join(base, "other")];
    git(ROOT, "clone", "--quiet", "--bare", dir, remote);
    for (let author = 1; author < authors; author++) {
      const { name, email } = authorNumber(author);
      const identity = ["-c", `user.name=${name}`, "-c", `user.email=${email}`];
      git(ROOT, "clone", "--quiet", "--shared", ...identity, remote, other);
      importEntries(other, entriesBy(author));
      git(other, "checkpoint", "push");
      rmSync(other, { recursive: true });
    }
    rmSync(dir, { recursive: true });
    git(ROOT, "clone", "--quiet", "--no-local", "--single-branch", remote, dir);
    git(dir, "remote", "set-branches", "origin", "*");
    git(dir, "fetch", "--quiet");
    git(dir, "switch", "--quiet", nameOf(branches - authors));
    importEntries(dir, entriesBy(0));
    git(dir, "checkpoint", "pull");
    git(dir, "gc", "--quiet", "--prune=now");
    writeFileSync(join(dir, "src/file7.ts"), "edited\n");
    git(dir, "checkpoint", "-m", "Today", "--decision", words(14), "--next", words(9));
    const rows = git(dir, "checkpoint", "status", "--json").split("\n").length;
    if (rows !== authors) throw new Error(`status has ${rows} rows for ${authors} live branches`);
  });
}

/** `before` is not timed. Here it moves the main line, as the morning's fetch does. */
export const TEAM_COMMANDS = [
  { name: "`status`", words: ["status"] },
  { name: "`render pr`", words: ["render", "pr"] },
  {
    name: "`status`, first after `main` has moved",
    words: ["status"],
    before(dir) {
      const commit = ["commit-tree", "-p", "origin/main", "-m", words(5), "origin/main^{tree}"];
      git(dir, "update-ref", "refs/remotes/origin/main", git(dir, ...commit));
    },
  },
];
