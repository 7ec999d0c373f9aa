import {
  importPaths,
  listCheckpoints,
  showCheckpoint,
  type ImportOptions,
} from "../../src/index.js";
import { collect } from "../support/collect.js";
import type { Scratch } from "../support/scratch.js";

export const importIn = async (repo: Scratch, paths: string | string[], options?: ImportOptions) =>
  importPaths(await repo.open(), [paths].flat(), options);

export const entriesOf = async (repo: Scratch) => collect(listCheckpoints(await repo.open()));

export const titlesOf = async (repo: Scratch) => (await entriesOf(repo)).map(({ title }) => title);

export const responseOf = async (repo: Scratch, id?: string) =>
  (await showCheckpoint(await repo.open(), id)).response;

export const jsonl = (...lines: unknown[]) =>
  lines.map((line) => `${JSON.stringify(line)}\n`).join("");

const windows = (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`;

/** The ways that editors and shells save one text. */
export const RESAVED: Record<string, (text: string) => Buffer> = {
  "a BOM and CRLF": (text) => Buffer.from(windows(text)),
  "UTF-16LE": (text) => Buffer.from(windows(text), "utf16le"),
  "UTF-16BE": (text) => Buffer.from(windows(text), "utf16le").swap16(),
  "UTF-16 without a BOM": (text) => Buffer.from(text, "utf16le"),
  "no final newline": (text) => Buffer.from(text.trimEnd()),
  "extra blank lines": (text) => Buffer.from(`\n${text}\n\n`),
};

export const SNAPSHOTS = `# 📸 Snapshot — 2026-06-09 22:47 (Tue)

**Session:** auth hardening
**Project / repo:** shop
**Phase:** Phase 2
**Status:** refresh race fixed

## Git state
- **Branch:** \`fix/refresh\`
- **HEAD:** \`a3f91c2\` — Serialise refreshes
- **Working tree:** 1 modified, 1 staged, 1 untracked
- **Changed files:**
  \`\`\`
   M src/auth.ts
  R  old.ts -> new.ts
  ?? notes.txt
  \`\`\`
- **Ahead/behind remote:** in sync

## Recent findings (since 21:00)
- 42 tests pass
  - two were flaky
- The lock was per process

## Next steps
- Next (inferred): load-test it

## Last response (verbatim)
The race is gone.

---

## Next steps
- not this entry's own

---

# 📸 Snapshot — 2026-06-08 09:05 (Mon)

**Session:** auth hardening

## Git state
Not a git repository.

## Recent findings
No new test/phase findings since last snapshot.

## Last response (best available — not guaranteed verbatim)
    indented café

---
`;

export const MEMORY = `# Memory

Newest first.

## Pinned

Read this first.

## State Snapshot (2026-06-20, session 15 — Cache shipped (finally))

### TLDR
- The cache is on - by default

### What changed this session
| Layer | State |
|---|---|
| cache | ✅ a \\| b |

### Issues + PRs touched
| # | State |
|---|---|
| #42 | merged |

### Lessons / hazards preserved
1. Never warm it twice

### Open questions for next orchestrator
- Evict by size?

### Mood
Cheerful, in a section of its own.

\`\`\`
## State Snapshot (2020-01-01, quoted — not an entry)
\`\`\`

### Token cost (this session)
About $3

---

## State Snapshot (2026-06-20, session 14 — Cache designed)

- One list, no sections

## Glossary

Not part of the block above.
`;

export const SESSION = `# Session Memory - Live Updates

**Last Updated:** 2025-11-23 15:45:32

## Current Work
Paging the orders list

## Key Decisions This Session
1. **[15:30]** Use cursors, as offsets drift

## Important Context
- Orders are never deleted

## Workflow Patterns This Session
- Review: 2x
- Deploy: several

## Git State
- Last commit: a7b427b (Add the cursor type)
- Branch: main
- Working directory: Modified

## Open Questions
None currently

## Next Session Start Here
If it ends early:
- Wire up the last page
`;

export const HANDOFF = `---
created_at: 2026-07-31T21:21:00-07:00
base_commit: d933532
---

# Handoff

## 1. Objective
Finish the exporter

## Prior Decisions
- Stream the rows

## Current State
Half of the columns are done.

## Next Steps
1. Add the totals

## Fog
- Which locale?
`;
