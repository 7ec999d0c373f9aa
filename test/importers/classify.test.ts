import { describe, expect, it } from "vitest";
import { NoteFile } from "../../src/formats/notes/note-file.js";

function read(text: string, path = "anything.md") {
  const file = new NoteFile(Buffer.from(text), path);
  const known = file.parse();
  const note = file.readRest(known, { isNamed: true, hasTags: false }) ?? known.notes[0];
  return {
    next: [],
    decisions: [],
    questions: [],
    context: [],
    ...JSON.parse(JSON.stringify(note.fields)),
    note,
  };
}

describe.each(["HANDOFF.md", "anything.txt"])("in %s, only open work is next", (path) => {
  it.each([
    ["a ticked box", "## To do\n- [x] Drop the old table\n- [ ] Backfill"],
    ["a subheading", "## Next steps\n- Backfill\n### Already done\n- Drop the old table"],
    [
      "a bold label",
      "## Next steps\n**Finished today**\n- ✅ Drop it\n- Index it\n\n**Tomorrow**\n- Backfill",
    ],
    ["marks without bullets", "## Next steps\n✅ Drop it\n✅ Index it\n[ ] Backfill"],
    ["a rule", "## Next steps\n- Backfill\n\n---\n\n- Wiki\n- [ ] Chat\n\n**Links**\n- Board"],
    ["a rule with no blank line", "## Next steps\n- Backfill\n---\n- Wiki"],
    ["an empty section", "## Remaining gaps\nNone currently — all green.\n## Next\n- Backfill"],
    [
      "words apart",
      "## Next\n- Drop it (done)\n- Index it - DONE\n- Done: vacuum\n- ~~Shard~~\n- Backfill",
    ],
    ...[
      "Already landed",
      "Earlier today",
      "Today's progress",
      "Deployed yesterday",
      "Completed patterns",
    ].map((heading) => [heading, `## Next\n- Backfill\n### ${heading}\n- Drop it`]),
    ...[
      ...[
        "Drop it. Done.",
        "Drop it (landed in #12)",
        "Dropped the table",
        "Index was fixed today",
      ],
      ...["<s>Drop it</s>", "**[x]** Drop it", "[ ] Drop it ✅ DONE", "✅ Drop it (was: pending)"],
    ].map((step) => [step, `## Next\n- ${step}\n- Backfill`]),
    [
      "a phase that is ticked elsewhere",
      "## Next\n### Phase 1: Schema (first)\n#### Tables\n- [ ] Drop it\n### Phase 2: Data\n- [ ] Backfill\n## Done\n- [x] **Phase 1: Schema** ✅",
    ],
    ["a remark after the list", "## Next\n1. Backfill\n\nThe index was rebuilt in March."],
    ["a step in the heading", "## Next: Backfill\n\n## Done\n- Drop it"],
    [
      "banners over Markdown headings",
      "=== SESSION 1 ===\n\n## Next\n- Drop it\n\n=== SESSION 2 ===\n\n## Next\n- Backfill\n\n**Session 2 is over.**",
    ],
    [
      "a table of states",
      "## States\n| A | B |\n|-|-|\n| pending | Waits |\n| done | Over |\n## Next\n- Backfill",
    ],
    ["a report", "## Next\n- Added the index\n- Schema review completed\n- Backfill"],
    [
      "a table",
      "## Next\n| Step | State |\n|-|-|\n| Drop it | Done |\n| Index | ✅ |\n| Backfill | |",
    ],
    [
      "a finished phase",
      "## Work plan\n### Phase 1 ✅\n#### Tasks\n- Drop it\n### Phase 2\n- Backfill",
    ],
    ["a status under a heading", "## Next\n### Drop it\n**Status:** Done\n### Data\n- Backfill"],
    ["an open step in a ticked one", "## Next\n- [x] Migrate\n  - [x] Drop it\n  - [ ] Backfill"],
    ["steps that are all ticked", "## Next\n- Migrate\n  - [x] Drop it\n- Backfill"],
    ["a box under any heading", "## Database\n- It is large\n- [ ] Backfill\n- [x] Drop it"],
    ["a template", "## Next\n- Backfill\n- [Describe the step]\n## Task template\n- [ ] Name"],
    ["plain labels", "COMPLETED:\n  - Drop it\nNEXT:\n  Backfill\n---\n"],
    ["a terminal's colours", "## Next\n\x1b[32m- [x] Drop it\x1b[0m\n- Backfill"],
    ["a label on a line", "Dropped the table today.\n\nNext: Backfill"],
    [
      "a folded section",
      "## Next\n- Backfill\n<details>\n<summary>Done</summary>\n\n- Drop it\n</details>",
    ],
    [
      "a line added to a log",
      "## Next Steps\n* Backfill\n[2026-03-01 10:00:00] - Renamed the table",
    ],
  ])("%s", (_, text) => expect(read(text, path).next).toEqual(["Backfill"]));
});

it.each([
  "Mark the ticket as done",
  "Deploy once the tests are done",
  "Complete the migration",
  "None of the tests cover paging, so add one",
  "Handle `done` events",
  "Remove the deprecated flag",
  "Fixed-width columns in the report",
  "Automated tests for paging",
  "Deleted users should be hidden",
  "Find out why the index was fixed twice",
  "Paging is half done",
])("keeps %j as a step", (step) => expect(read(`## Next\n- ${step}`).next).toEqual([step]));

it("takes the open rows of a progress table under any heading, and a status from a heading", () => {
  const table = "| Step | State |\n|-|-|\n| Drop it | ✅ Done |\n| Backfill | ⏳ Pending |";
  expect(read(`## Status: half way\n## Build order\n${table}`)).toMatchObject({
    status: "half way",
    next: ["Backfill — ⏳ Pending"],
  });
});

it("keeps a few words above a file's snapshots as text that puts nothing in force", () => {
  const snapshot = "## State Snapshot (2026-03-01, one — Began)\n- Paging\n";
  const { note, context } = read(`# Memory\n\nNewest first.\n\n${snapshot}`, "MEMORY.md");
  expect([note.text, context]).toEqual(["# Memory\n\nNewest first.", []]);
});

it("leaves the finished parts out of a step", () => {
  expect(read("## Next\n- [ ] Migrate\n  - [x] Drop it\n  - [ ] Backfill")).toMatchObject({
    next: ["Migrate\n- Backfill"],
    findings: ["Drop it"],
  });
});

it("takes a heading by its last noun, and under another topic only by its whole name", () => {
  const text = `# Notes
## Work plan
1. Backfill
### Fix the failed jobs
They time out.
## Hard rules
- Never lock the table
## Known traps
- The replica lags
## Completed
### Phase 2: Context menus
- Right click works
### Phase 3: Auth context
- Login works
## Context menus
- Have three entries
## Resolved questions
- Which index?`;
  expect(read(text)).toMatchObject({
    next: ["Backfill", "Fix the failed jobs: They time out."],
    context: ["Never lock the table"],
    lessons: ["The replica lags"],
    findings: ["Right click works", "Login works", "Which index?"],
    questions: [],
    note: { textOnly: ["Context menus"] },
  });
});

it("takes a TODO's lists as steps, the backlog last", () => {
  const text =
    "# Shop\nKept by hand.\n## Backlog\n- Dark mode\n## Bugs\n- Paging\n## Erledigt\n- Login";
  expect(read(text, "TODO.md").next).toEqual(["Paging", "Dark mode"]);
});

describe("sessions", () => {
  const styles = {
    headings: (n, date) =>
      `## Session ${n} (${date})\n### Status\nAt ${n}\n### Next steps\n- Step ${n}\n### Decisions\n- Choice ${n}\n`,
    "one level": (n, date) =>
      `## ${date}\n## Status\nAt ${n}\n## Next steps\n- Step ${n}\n## Decisions\n- Choice ${n}\n`,
    banners: (n) =>
      `=== Session ${n} ===\nStatus: At ${n}\n\nNEXT SESSION:\n- Step ${n}\n\nDECISIONS:\n- Choice ${n}\n`,
    brackets: (n, date) =>
      `---\n[Session ${n} — ${date}]\nSTATUS: At ${n}\nDECISIONS:\n  - Choice ${n}\nNEXT:\n  Step ${n}\n---\n`,
    boxes: (n, date) =>
      `=======\nSESSION ${n} - ${date}\n=======\nStatus: At ${n}\n\nNEXT STEPS\n------\n1. Step ${n}\n\nDecision: Choice ${n}\n`,
    underlines: (n, date) =>
      `Session ${n}: Paging\nDate: ${date}\n\nSTATUS:\n-----\nAt ${n}\n\nDECISIONS:\n-----\n- Choice ${n}\n\nNEXT STEPS:\n-----\n1. Step ${n}\n`,
    labels: (n, date) =>
      `## Session ${n}\n**Date:** ${date}\n**Status:** At ${n}\n**Decision:** Choice ${n}\n**Next:** Step ${n}\n`,
    "dated sections": (n, date) =>
      `## Status (${date})\nAt ${n}\n## Next steps (${date})\n- Step ${n}\n## Decisions\n- Choice ${n}\n`,
  };
  it.each(Object.entries(styles))("give the later one's plan in either order: %s", (_, write) => {
    const sessions = [write(9, "2026-03-01"), write(10, "2026-03-08")];
    for (const order of [sessions, sessions.toReversed()]) {
      const { status, next, decisions } = read(`# Progress\n\n${order.join("\n")}`);
      expect([status, next, decisions.sort()]).toEqual([
        "At 10",
        ["Step 10"],
        ["Choice 10", "Choice 9"],
      ]);
    }
  });

  it("leave no steps when the latest states none", () => {
    expect(read("## Session 1\n### Next\n- Backfill\n## Session 2\n- Backfilled").next).toEqual([]);
  });
});

describe("decision records", () => {
  const styles = {
    Nygard: (status) =>
      `# 2. Queue\n\nDate: 2026-01-05\n\n## Status\n\n${status}\n\n## Context\n\nJobs get lost.\n\n## Decision\n\nUse Postgres.\n\n## Consequences\n\n- Slower\n`,
    MADR: (status) =>
      `---\nstatus: "${status}"\n---\n# Queue\n\n## Context and Problem Statement\n\nJobs get lost.\n\n## Considered Options\n\n* Redis\n\n## Decision Outcome\n\nUse Postgres.\n`,
    labels: (status) =>
      `# ADR-2: Queue\n\n- **Status:** ${status}\n- **Context:** Jobs get lost.\n- **Decision:** Use Postgres.\n`,
    table: (status) =>
      `# ADR-2: Queue\n\n| Date | Status |\n|-|-|\n| 2026-01-05 | ${status} |\n\n## Decision\n\nUse Postgres.\n`,
    log: (status) =>
      `# Decision log\n\n## 2026-01-05: Queue\n\n**Status:** ${status}\n\n### Context\nJobs get lost.\n\n### Decision\nUse Postgres.\n`,
  };
  const stated = [expect.stringMatching(/Queue: Use Postgres\.$/)];
  describe.each(Object.entries(styles))("%s", (_, write) => {
    it.each([
      "Accepted",
      "Accepted. Supersedes ADR-1, which is deprecated",
      "Partially superseded by ADR-7",
    ])("is in force when %j", (status) =>
      expect(read(write(status))).toMatchObject({ decisions: stated, context: [], next: [] }),
    );
    it.each(["Superseded by [ADR-7](0007-accepted.md)", "rejected", "~~Accepted~~ Deprecated"])(
      "is not when %j",
      (status) =>
        expect(read(write(status))).toMatchObject({
          decisions: [],
          context: [],
          note: { dropped: 1 },
        }),
    );
    it("is an open question when proposed", () =>
      expect(read(write("Proposed"))).toMatchObject({ decisions: [], questions: stated }));
  });

  it("may be a bullet or a row, with its reason beside it", () => {
    const text = `# Decision Log\nThis file records decisions.\n## Decision\n* Use Postgres\n## Rationale\n* It is there\n## Implementation Details\n* One table
## Other decisions\n- ~~Use Redis~~\n- Use cron (superseded)\n\n| What | State |\n|-|-|\n| Use SQS | Rejected |\n## Rejected\n- Use Kafka`;
    expect(read(text, "decisionLog.md").decisions).toEqual(["Use Postgres. Why: It is there"]);
  });
});
