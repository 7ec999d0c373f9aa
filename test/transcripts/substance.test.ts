import { expect, test } from "vitest";
import { labelFrom } from "../../src/agents/dialogue/label.js";
import { substanceOf } from "../../src/agents/dialogue/substance.js";

test.each([
  ...["", " \n", "Sounds good.", "👍", "Done! ✅", "OK, will do.", "**Got it** — thanks!"],
  "You’re welcome! Let me know if you need anything else.",
  "📸 Checkpoint kxqvmzrtwlnopsuy saved to refs/checkpoints/log (2026-06-09 22:47)\nGit: main @ a3f91c2 — clean",
  "Done.\n\n```\n📸 Checkpoint kxqvmzrtwlnopsuy saved to refs/checkpoints/log\nGit: detached HEAD @ a3f91c2 — 1 modified\n```",
  "📸 Snapshot saved to ./snapshot.md (2026-06-09 22:47) Git: main @ a3f91c2 — 4 modified",
  "✅ Context saved to SESSION_MEMORY.md [15:45:32]",
  "docs/MEMORY.md updated. 70 → 85 lines (+15). Headline: 'Parser done'.",
  "I've saved a checkpoint with the decisions and next steps.",
  "Checkpoint `kxqvmzrtwlnopsuy` saved.",
  "Here's the savepoint:\n\n```\n<Savepoint\n  protocol_version:3.1\n  # A thought\n/>\n```",
])("%j says nothing", (text) => {
  expect(substanceOf(text)).toBe("none");
});

test.each(["Let me check the callers:", "Perfect! Now I'll run the tests."])(
  "%j only announces work",
  (text) => {
    expect(substanceOf(text)).toBe("narration");
  },
);

test.each([
  ...[
    "42",
    "Found 2 files.",
    "No, it is thread-safe.",
    "Done. The cache is gone.",
    "修正しました。",
  ],
  "Sounds good, but the lock must come first.",
  "Git: rebase is safer here.",
  "The checkpoint is saved twice when the hook repeats.",
  "The lock fixed it.\n\n📸 Checkpoint kxqvmzrtwlnopsuy saved to refs/checkpoints/log",
  "```\nnpm test\n```",
])("%j has content", (text) => {
  expect(substanceOf(text)).toBe("content");
});

test.each([
  ["Hi, could you please fix the **login** form?", "fix the login form?"],
  ["## Add retries to the uploader. It fails on slow links.", "Add retries to the uploader"],
  ["```\nError: boom\n```\nWhy does this\ncrash [Image #1]", "Why does this crash"],
  [`Deploy it with ${"k3Y".repeat(30)}`, "Deploy it with…"],
  ["修".repeat(100), `${"修".repeat(71)}…`],
  ["\u001b[31mWhy\u001b[m does it fail\0", "Why does it fail"],
  ["x".repeat(100), undefined],
])("the label of %j", (request, label) => {
  expect(labelFrom(request)).toBe(label);
});
