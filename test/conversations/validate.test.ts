import { describe, expect, test } from "vitest";
import { Tree } from "../../src/formats/conversations/tree.js";
import { validateTree, type Scope } from "../../src/formats/conversations/validate/tree.js";
import { scratchFolder } from "../support/scratch.js";
import { checkpointDocument, conversationDocument, NAME, TIME } from "./support.js";

const folder = scratchFolder();
folder.write("README.md", "");
folder.write("two words.md", "");

const [PARSER, OTHER, INDEX] = [
  "parser/CONVERSATION.md",
  "site/CONVERSATION.md",
  "CONVERSATIONS.md",
];
const CHECKPOINT = `_conversations/sessions/${NAME}`;
const LEAD = "Ready for agent: Port the lexer.";

const row = (id: string) =>
  `| [${id}](${id}/CONVERSATION.md) | ready | standalone | ${TIME} | ${LEAD} |\n`;

const VALID: Record<string, string> = {
  [PARSER]: conversationDocument("parser", "Port the lexer", NAME),
  [OTHER]: conversationDocument("site", "Port the lexer", NAME),
  [CHECKPOINT]: checkpointDocument(folder.dir, ["parser", "site"]),
  [INDEX]: `---
managed_by: conversation-continuity
conversation_version: 1
updated_at: ${TIME}
---

# Conversations

| Conversation | Status | Mode | Updated | Resume |
|--------------|--------|------|---------|--------|
${row("parser")}${row("site")}`,
};

type Edit = [path: string, from: string | RegExp, to: string | null];

function findings(edits: Edit[], scope?: Scope) {
  const files = new Map<string, string | null>(Object.entries(VALID));
  for (const [path, from, to] of edits) {
    const text = files.get(path) ?? "";
    expect(text).toMatch(from);
    files.set(path, to === null ? null : text.replace(from, to));
  }
  const found = validateTree(new Tree(folder.dir, folder.path(".scratch"), files), scope);
  return found.map(({ level, path, message }) => `${level} ${path}: ${message}`);
}

const inIntent = (text: string): Edit => [PARSER, "A smaller parser.", text];
const withStep = (step: string): Edit[] => [
  [PARSER, /Port the lexer/g, step],
  [INDEX, "Port the lexer", step],
];

describe("an error", () => {
  test.each<[...Edit, string]>([
    [PARSER, /^---\n/, "\n---\n", "no front matter"],
    [PARSER, "version: 1", "version: 2", "conversation_version must be 1"],
    [PARSER, "status: ready", "status: active", "status must be"],
    [PARSER, "mode: standalone", "mode: solo", "mode must be"],
    [PARSER, `updated_at: ${TIME}`, "updated_at: 2026-07-21T14:30:00", "updated_at must be"],
    [PARSER, "conversation: parser", "conversation: Parser", "not an id"],
    [PARSER, "conversation: parser", "conversation: site", "its folder is"],
    [PARSER, "## Artifacts", "## Things", "'Artifacts' is missing"],
    [PARSER, "A smaller parser.", "", "'Intent' is empty"],
    [PARSER, "A smaller parser.", "x\n## Extra\n## Extra", "'Extra' is repeated"],
    [PARSER, "A smaller parser.", "````\n```\n## Resume\n```\n````", "'Resume' is repeated"],
    [PARSER, "Ready for agent:", "Parked:", "must be 'Ready for agent: '"],
    [PARSER, LEAD, "Ready for agent:", "must be 'Ready for agent: '"],
    [PARSER, LEAD, `${LEAD} a | b`, "holds a '|'"],
    [PARSER, LEAD, LEAD.padEnd(121, "."), "longer than 120"],
    [PARSER, LEAD, "Ready for agent: Something else", "matches the subject or detail of no"],
    [PARSER, /- \[(ready|done)\]/g, "  - [$1]", "has no item"],
    [PARSER, "- [done] Grammar: moved.", "- Grammar moved", "an item must read"],
    [PARSER, "- [done] Grammar: moved.", "- [done] a:b: moved", "an item must read"],
    [PARSER, "[done]", "[blocked]", "item state 'blocked'"],
    [PARSER, "Grammar", "port  the LEXER", "is repeated"],
    [PARSER, "[ready]", "[deferred]", "needs a ready item"],
    [PARSER, "status: ready", "status: parked", "needs a deferred item"],
    [PARSER, "status: ready", "status: parked", "no ready or waiting item"],
    [PARSER, "status: ready", "status: closed", "only done and abandoned"],
    [
      PARSER,
      /status: ready([^]*)Ready for agent/,
      "status: waiting-external$1Waiting for user",
      "'Waiting for event: '",
    ],
    [PARSER, "- Claim:", " - Claim:", "'None known.' or '- Claim:'"],
    [PARSER, "Claim: tests pass.", "Claim:", "has no Claim"],
    [PARSER, "Basis:", "Ground:", "has no Basis"],
    [PARSER, "Source: npm test.", "Source:\n    npm test.", "has no Source"],
    [PARSER, "Result:", "Outcome:", "has no Result"],
    [PARSER, "verified-now", "obvious", "has the Basis 'obvious'"],
    [PARSER, "Checked:", "Seen:", "needs Checked"],
    [PARSER, `Checked: ${TIME}`, `Checked: ${TIME} by me`, "needs Checked"],
    [PARSER, "checkpoint: ..", `checkpoint: ${folder.path(".scratch")}`, "must be a relative path"],
    [PARSER, "sessions/2026", "sessions/old/2026", "must be a relative path"],
    [PARSER, "sessions/2026", "sessions/2025", "latest_checkpoint does not exist"],
    [PARSER, "mode: standalone", "mode: fluent-linked", "'Fluent' is missing"],
    [
      PARSER,
      "mode: standalone",
      "mode: fluent-linked\nfluent:\n  draft_ids:\n  - d1",
      "needs an identifier",
    ],
    [PARSER, "mode: standalone", "mode: standalone\nfluent:", "no 'fluent' key"],
    [PARSER, "A smaller parser.", "`[a](gone.md)`", "'gone.md' does not exist"],
    [CHECKPOINT, "version: 1", "version: 0", "conversation_version must be 1"],
    [CHECKPOINT, TIME, "today", "created_at must be"],
    [CHECKPOINT, "agent: claude", "agent: gemini", "agent must be"],
    [CHECKPOINT, "agent: claude", "agent: codex", "name and its agent differ"],
    [CHECKPOINT, "reason: manual", "reason: periodic", "reason must be"],
    [CHECKPOINT, "full-visible-context", "full", "coverage must be"],
    [CHECKPOINT, folder.dir, ".", "project_root must be"],
    [CHECKPOINT, folder.dir, folder.home, "project_root must be"],
    [CHECKPOINT, "\n  - parser\n  - site", " [parser, site]", "must be a list"],
    [CHECKPOINT, "  - site", "  - site\n  - site", "repeats an id"],
    [CHECKPOINT, "  - site", "  - site\n  - No_Id", "not an id"],
    [CHECKPOINT, "None known.", "It works.", "Verification must be"],
    [CHECKPOINT, "## Open loops", "## Loops", "'Open loops' is missing"],
    [CHECKPOINT, "On main.", "[a](README.md)", "does not exist"],
    [INDEX, "", null, "does not exist"],
    [INDEX, "conversation-continuity", "me", "lacks 'managed_by"],
    [INDEX, "version: 1", "version: 2", "conversation_version must be 1"],
    [INDEX, TIME, "2026-02-30T00:00:00+00:00", "updated_at must be"],
    [INDEX, "| Mode |", "| mode |", "the table must start"],
    [INDEX, "| standalone ", "", "five cells"],
    [INDEX, "(parser/", "(./parser/", "links elsewhere"],
    [INDEX, "| ready", "| parked", "the Status cell"],
    [INDEX, "| standalone", "| fluent-linked", "the Mode cell"],
    [INDEX, `| ${TIME}`, "| 2026-07-21T21:30:00+00:00", "the Updated cell"],
    [INDEX, "lexer.", "lexer", "the Resume cell"],
    [INDEX, row("site"), row("site") + row("site"), "is repeated"],
    [INDEX, row("site"), "", "no row for 'site'"],
    [INDEX, row("site"), row("site") + row("zoo"), "has no conversation"],
    [INDEX, "| ready", "| closed", "not ordered"],
    [INDEX, `| ${TIME}`, "| 2026-01-01T00:00:00+00:00", "not ordered"],
    [INDEX, /$/, "\n## Legacy records\n\n[a](gone) [missing] as of 2026-07", "does not exist"],
    [PARSER, "not begun.", "not begun.\n```diff\n- old line\n```", "an item must read"],
    [INDEX, "# Conversations", "[a](gone.md) [missing] as of 2026-07-21", "does not exist"],
  ])("in %s when %s becomes %j", (path, from, to, words) => {
    const errors = findings([[path, from, to]]).filter((each) =>
      each.startsWith(`error ${path}: `),
    );
    expect(errors.join("\n")).toContain(words);
  });

  test.each<[Edit, Scope, string]>([
    [[CHECKPOINT, "  - parser\n", ""], {}, "does not list 'parser'"],
    [[CHECKPOINT, "conversation-continuity", "me"], {}, "not a managed version 1"],
    [[PARSER, "", null], { conversations: ["parser"] }, "it does not exist"],
    [[PARSER, "conversation-continuity", "me"], { conversations: ["parser"] }, "lacks 'managed_by"],
    [[PARSER, "", ""], { conversations: ["../up"] }, "not a conversation id"],
    [[PARSER, "", ""], { conversations: ["parser"], session: CHECKPOINT }, "must be exactly"],
    [["notes.md", "", VALID[CHECKPOINT]], { session: "notes.md" }, "not directly in"],
    [["notes.md", "", VALID[CHECKPOINT]], { session: "notes.md" }, "its name is not"],
    [["notes.md", "", VALID[CHECKPOINT]], { session: "notes.md" }, "does not point at"],
  ])("between files, case %#", (edit, scope, words) => {
    expect(findings([edit], scope).join("\n")).toContain(words);
  });
});

test.each<Edit>([
  inIntent("Everything here is\n\ndone."),
  inIntent("```\nthe rest was pushed\n```"),
  [PARSER, "not begun.", "all tasks wait."],
  inIntent("It is fully complete."),
  inIntent("Faithful by construction."),
  [CHECKPOINT, "On main.", "See the Memory index."],
  [INDEX, "# Conversations", "memory://notes"],
  [INDEX, /$/, `\n## Legacy records\n\n- [Old](HANDOFFS.md) [missing] as of ${TIME}\n`],
  [PARSER, /^/, "\ufeff"],
])("a warning in %s when %s becomes %j", (...edit) => {
  expect(findings([edit])).toEqual([expect.stringMatching(`^warning ${edit[0]}: `)]);
});

test.each<[string, Edit[], Scope?]>([
  ["the tree as it is", []],
  ["its own checkpoint", [], { session: CHECKPOINT, conversations: ["site", "parser"] }],
  ["CRLF", [[PARSER, /\n/g, "\r\n"]]],
  ["quoted values, and Z", [[CHECKPOINT, TIME, '"2026-07-21T21:30:00Z"']]],
  ["a lead of 120 code points", withStep("😀".repeat(102))],
  [
    "a lead that is an item's detail",
    [PARSER, INDEX].map((path) => [path, "Port the lexer.", "not begun."]),
  ],
  ["no evidence, in any case", [[PARSER, /- Claim[^]*exit 0\./, "none KNOWN"]]],
  ["a heading and a link in a fence", [inIntent("~~~\n## Resume\n```\n[a](gone)\n~~~")]],
  ["links that need no file", [inIntent("[a](https://example.com/x) [b](#top)")]],
  ["brackets that make no link", [inIntent("`[](int n)` [a] b](c) [d]()")]],
  ["a claim's fields in column 0", [[PARSER, /^ {2}- /gm, "- "]]],
  ["an escaped link", [inIntent("[a](../../two%20words.md#top)")]],
  ["a claim that is far from its subject", [inIntent(`Everything ${"x".repeat(80)} done`)]],
  ["another tool's file", [["theirs/CONVERSATION.md", "", "---\ntitle: Mine\n---\n"]]],
  [
    "a fault outside the scope",
    [
      [OTHER, "## Intent", ""],
      [INDEX, "| [site]", "| a | [site]"],
    ],
    { conversations: ["parser"] },
  ],
  [
    "a link to Fluent",
    [
      [PARSER, "mode: standalone", "mode: fluent-linked\nfluent:\n  work_item_ids:\n    - w1"],
      [PARSER, /$/, "\n## Fluent\n\nw1 is planned.\n"],
      [INDEX, "standalone", "fluent-linked"],
    ],
  ],
])("nothing for %s", (_, edits, scope) => {
  expect(findings(edits, scope)).toEqual([]);
});
