import { expect, test } from "vitest";
import { scratchRepo, type Scratch } from "../support/scratch.js";

// Short stories, as a user sees them. After a deliberate change, run vitest with --update and read
// the difference.

/** Numbers each distinct match, so that a reader can still tell which ones are the same. */
function numbering(name: string) {
  const seen: string[] = [];
  return (found: string) => {
    const isSame = (known: string) => known.startsWith(found) || found.startsWith(known);
    if (!seen.some(isSame)) seen.push(found);
    return `<${name} ${seen.findIndex(isSame) + 1}>`;
  };
}

/** Gives a function that runs commands and returns their transcript, without what varies by run. */
function terminal(repo: Scratch) {
  const [id, hash] = [numbering("id"), numbering("hash")];
  const stable = (text: string) =>
    text
      .replaceAll(repo.dir, "<project>")
      .replace(/\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?( ?(Z|[+-]\d\d:?\d\d))?/g, "<time>")
      .replace(/\d{4}-\d\d-\d\d/g, "<date>")
      .replace(/just now|\d+ (second|minute)s? ago/g, "<ago>")
      .replace(/\b[k-z]{8}([k-z]{8})?\b/g, id)
      .replace(/\b[\da-f]{7,64}\b/g, hash);
  return async (...commands: string[][]) => {
    let transcript = "\n";
    for (const words of commands) {
      const { stdout, stderr, status } = await repo.run(...words);
      const quoted = words.map((word) => (word.includes(" ") ? `'${word}'` : word));
      transcript += `$ git checkpoint ${quoted.join(" ")}\n${stdout}`;
      transcript += `${stderr.replace(/^(?=.)/gm, "[stderr] ")}[status ${status}]\n`;
    }
    return stable(transcript);
  };
}

/** A repository with two checkpoints, and a commit between them. */
async function afterSomeWork() {
  const repo = await scratchRepo();
  await repo.checkpoint("Found the race", "--decision", "Use a mutex", "--question", "Which port?");
  await repo.commit("Add the lock", { "lock.ts": "lock\n" });
  await repo.checkpoint(
    "Locked the refresh",
    "--decision",
    "Retry twice",
    "--next",
    "Load-test it",
  );
  return terminal(repo);
}

test("save, change a file, and resume", async () => {
  const repo = await scratchRepo();
  const run = terminal(repo);
  repo.write("auth.ts", "mutex\n");
  expect(await run(["-m", "Found the race", "--decision", "Use a mutex", "--next", "Load-test it"]))
    .toMatchInlineSnapshot(`
    "
    $ git checkpoint -m 'Found the race' --decision 'Use a mutex' --next 'Load-test it'
    📸 Checkpoint <id 1> saved to refs/checkpoints/log (<time>)
    Git: main @ <hash 1> — 1 untracked
    [status 0]
    "
  `);
  repo.write("auth.ts", "queue\n");
  expect(await run(["resume"])).toMatchInlineSnapshot(`
    "
    $ git checkpoint resume
    # Found the race
    Saved <ago> (<time>) on main @ <hash 1>.
    Checkpoint <id 1>, the latest for this worktree and branch.

    ## Next
    - Load-test it

    ## Changed since
    - Files changed again: auth.ts. \`git checkpoint diff <id 1>\` shows what was saved.

    ## Decisions in force
    - [d-2509c] Use a mutex

    ## Last milestone
    - Commit <hash 1>: Start the project
    [status 0]
    "
  `);
});

test("list the decisions, and retire one", async () => {
  const run = await afterSomeWork();
  expect(
    await run(
      ["decisions"],
      ["-m", "Dropped the retries", "--retire", "Retry twice"],
      ["decisions"],
    ),
  ).toMatchInlineSnapshot(`
    "
    $ git checkpoint decisions
    d-22cce decision Retry twice
                     A. Developer, <date>, main, <id 1>
    q-b92b6 question Which port?
                     A. Developer, <date>, main, <id 2>
    d-2509c decision Use a mutex
                     A. Developer, <date>, main, <id 2>
    [status 0]
    $ git checkpoint -m 'Dropped the retries' --retire 'Retry twice'
    📸 Checkpoint <id 3> saved to refs/checkpoints/log (<time>)
    Git: main @ <hash 1> — clean
    Superseded [d-22cce] Retry twice
    [status 0]
    $ git checkpoint decisions
    q-b92b6 question Which port?
                     A. Developer, <date>, main, <id 2>
    d-2509c decision Use a mutex
                     A. Developer, <date>, main, <id 2>
    [status 0]
    "
  `);
});

test("look back with log, show and search", async () => {
  const run = await afterSomeWork();
  expect(await run(["log"], ["show"], ["search", "mutex"], ["search", "giraffe"]))
    .toMatchInlineSnapshot(`
    "
    $ git checkpoint log
    <id 1> <time> (main) Locked the refresh
    <id 2> <time> (main) Found the race
    [status 0]
    $ git checkpoint show
    snapshot <id 1>
    Author:  A. Developer <dev@example.com>
    Date:    <time>
    Git:     main @ <hash 1> — clean
    HEAD:    Add the lock

        Locked the refresh

    Decisions
      - Retry twice

    Next
      - Load-test it
    [status 0]
    $ git checkpoint search mutex
    <id 2> <time> (main) Found the race
        decisions: Use a mutex
    [status 0]
    $ git checkpoint search giraffe
    [stderr] error: no checkpoint matches 'giraffe'; try fewer or shorter words, or fewer filters
    [status 1]
    "
  `);
});

test("an error names the problem and the remedy", async () => {
  const run = await afterSomeWork();
  expect(await run(["show", "nope"], ["--resolve", "Which host?"], ["--input", "missing.json"]))
    .toMatchInlineSnapshot(`
    "
    $ git checkpoint show nope
    [stderr] error: no checkpoint matches 'nope'; run 'git checkpoint log'
    [status 1]
    $ git checkpoint --resolve 'Which host?'
    [stderr] error: no open question matches 'Which host?', so nothing was saved; 'git checkpoint decisions' lists them with their handles
    [status 1]
    $ git checkpoint --input missing.json
    [stderr] fatal: cannot read 'missing.json': no such file or directory (ENOENT); check the path
    [status 128]
    "
  `);
});

test("a usage error saves nothing", async () => {
  const run = terminal(await scratchRepo());
  expect(await run(["resum"], ["--decison", "Use a mutex"], ["log"])).toMatchInlineSnapshot(`
    "
    $ git checkpoint resum
    [stderr] error: 'resum' is not a git checkpoint command; did you mean 'resume'?
    [status 129]
    $ git checkpoint --decison 'Use a mutex'
    [stderr] error: unknown option '--decison'; did you mean '--decision'?
    [status 129]
    $ git checkpoint log
    [stderr] No checkpoints yet; make one with 'git checkpoint -m "<what you did>" --next "<what is next>"'
    [status 0]
    "
  `);
});
