import { parseRequest } from "../../src/actions/conversation/request.js";
import { readParcel } from "../../src/actions/share/files/parcel.js";
import { callsInScript } from "../../src/agents/codex/script.js";
import * as commands from "../../src/agents/dialogue/commands.js";
import * as requests from "../../src/agents/dialogue/requests.js";
import { JSON_VALUES } from "../../src/agents/settings/json-values.js";
import { BadSettings } from "../../src/agents/settings/jsonc.js";
import { outlineOf } from "../../src/agents/settings/outline.js";
import { TOML_VALUES } from "../../src/agents/settings/toml-values.js";
import { wholeNumber } from "../../src/cli/counts.js";
import { parseDate } from "../../src/cli/dates.js";
import { readMessage } from "../../src/cli/message-text.js";
import { wrapPieces } from "../../src/cli/wrap.js";
import { hasConflict } from "../../src/formats/conflicts.js";
import { markBlock } from "../../src/formats/markers.js";
import { mergeMemory } from "../../src/formats/memory/merge.js";
import { inert } from "../../src/formats/pr/inert.js";
import { writeChain } from "../../src/git/commit-chain.js";
import { readReflogFile } from "../../src/git/reflog.js";
import { parseTerms } from "../../src/log/search/terms.js";
import { chunksIn } from "../../src/markdown/chunks.js";
import { UserError } from "../../src/support/errors.js";
import { cutToWidth, widthOf } from "../../src/support/width.js";
import { isUnreadable, parseRecord } from "../../src/entry/record.js";
import { parseStatus } from "../../src/git/status.js";
import { createRedactor, importPaths, parseSavepoints, readTranscript } from "../../src/index.js";
import { searchableText } from "../../src/log/searchable.js";
import { entryNumber } from "../support/records.js";
import { scratchRepo } from "../support/scratch.js";
import { publishRequest } from "./publish-request.js";

const scratch = await scratchRepo();
const repo = await scratch.open();
const redactor = createRedactor(repo);

const NOTES = [
  "# 📸 Snapshot — 2026-06-09 22:47\n",
  "## State Snapshot (2026-06-09, a — b)\n",
  "## Next steps\n",
  "- ",
  "**Status:** ",
  "---\n",
  "2026-",
  "**",
];
const request = publishRequest(
  "/project",
  ["index_base: absent", "conversation: stress absent"],
  "@",
);
const turn = (type, text) =>
  `${JSON.stringify({ type, uuid: "a", parentUuid: "a", message: { role: type, content: text } })}\n`;
const importing =
  (name, start = "") =>
  (text) =>
    importPaths(repo, [scratch.write(name, start + text)], { dryRun: true });

const block = (at) =>
  markBlock("memory", { ids: `id${at}`, at: String(at) }, [NOTES[1], "\nText\n\n"]).join("");
const settings = (read) => (text) => {
  try {
    read(text);
  } catch (error) {
    if (!(error instanceof BadSettings)) throw error;
  }
};
const SECTIONS = [
  ...NOTES,
  "## Decisions\n",
  "### ",
  "- [x] ",
  "1. ",
  "Status: ",
  " because ",
  "|---",
];

/** Each parser, with the pieces that mean something to it. */
export const PARSERS = {
  "savepoint tags": [
    parseSavepoints,
    [
      "<Savepoint",
      "/>",
      "protocol_version:3.1",
      "category:",
      "timestamp:2026-06-09T22:47:00Z",
      "# ",
      "</savepoint>",
    ],
  ],
  "publisher requests": [
    (text) => parseRequest(Buffer.from(request.replace("checkpoint: @", () => text))),
    ["--0123456789abcdef ", "end--\n", "@CHECKPOINT@", "## "],
  ],
  "imported snapshot.md": [importing("snapshot.md", NOTES[0]), NOTES],
  "imported MEMORY.md": [importing("MEMORY.md", NOTES[1]), NOTES],
  "imported HANDOFF.md": [importing("HANDOFF.md", "# Handoff 2026-06-09\n"), NOTES],
  "imported .jsonl": [importing("entries.jsonl"), ['{"title":"a"}\n', "{", "}", '{"next":["']],
  transcripts: [
    (text) => readTranscript(scratch.write("chat.jsonl", turn("user", "Fix it") + text)),
    [turn("user", "Again"), turn("assistant", "Done"), "{", "}", '{"$rewindTo":"a"}\n'],
  ],
  "git's status output": [
    (text) => parseStatus(Buffer.from(text)),
    ["1 ", "2 ", "u ", "? ", "# branch.ab ", "\0"],
  ],
  "pulled entries": [
    (text) => {
      parseRecord(Buffer.from(text));
      const record = parseRecord(
        Buffer.from(JSON.stringify(entryNumber(1, { title: text, next: text.split("\n") }))),
      );
      if (!isUnreadable(record)) searchableText(record, text);
    },
    ["{", '{"a":', '{"kind":"tombstone"'],
  ],
  "text to redact": [
    (text) => redactor.text(text),
    [
      "password=",
      "-----BEGIN PRIVATE KEY-----",
      "eyJ",
      "://",
      "@",
      "Bearer ",
      "sk-",
      ".",
      "/home/",
    ],
  ],

  "imported decision records": [
    importing("docs/adr/0001-use-locks.md", "# 1. Use locks\n\nDate: 2026-06-09\n\n## Status\n\n"),
    [...SECTIONS, "## Context\n", "## Decision\n", "Superseded by ", "Chosen option: "],
  ],
  "imported progress files": [importing("progress.txt", "## 2026-06-09 - Start\n"), SECTIONS],
  "imported topic files": [
    importing("memory-bank/activeContext.md", "# Active Context\n"),
    SECTIONS,
  ],
  "edited messages": [
    readMessage,
    ["# ", "## Next\n", "Next:\n", "- [ ] ", "- [x] ", "Decisions:", "  ", "-->"],
  ],
  "dates and counts": [
    async (text) => {
      await parseDate(repo, text, "end");
      wholeNumber("tokens", text);
    },
    [
      "2026",
      "06",
      "/",
      ".",
      "monday",
      "june",
      " ago",
      "days",
      "last ",
      "T",
      "pm",
      "9".repeat(9),
      "\0",
    ],
  ],
  "search terms": [(text) => parseTerms([text]), ["“", "”", '" "']],
  "Codex's scripts": [
    callsInScript,
    [
      "tools.update_plan(",
      "tools.apply_patch(",
      "step:",
      "'",
      "}",
      "//",
      "\\u12",
      "*** Begin Patch",
    ],
  ],
  "agents' shell commands": [
    (text) => {
      for (const judge of Object.values(commands)) judge(text);
    },
    ["npm ", "run ", "-x ", "A=b ", "&&", "<<", "'", "sed -n ", "cat ", "find ", "/", "test"],
  ],
  "requests to an agent": [
    (text) => {
      requests.refersBack(text, text);
      requests.shortenRequest(text, 200, 600);
      requests.excerptOfRequest(text, 600);
    },
    ["yes", ". ", "?", "go on", ", ", "😀"],
  ],
  "JSON settings": [
    settings((text) => [JSON_VALUES.read(`{"a":${text}}`, ["a"]), outlineOf(`{"hooks":${text}}`)]),
    ['{"a":', "}", "]", ",", "1", "//", "/*", "*/", '"Stop"'],
  ],
  "TOML settings": [
    settings((text) => TOML_VALUES.read(text, ["a"])),
    ["[a]\n", "[[a]]\n", "a = ", "a.", "{", "1\n", '"""', "]", ","],
  ],
  "conflict markers": [
    hasConflict,
    [
      "<<<<<<< a\n",
      "=======\n",
      ">>>>>>> b\n",
      "<<<<<<<\n>>>>>>>\n",
      "```\n<<<<<<<\n>>>>>>>\n```\n",
    ],
  ],
  "three versions of MEMORY.md": [
    (text) => {
      const [base, ours, theirs] = ["", block(1), block(2)].map((top) => Buffer.from(top + text));
      return mergeMemory(repo, { base, ours, theirs });
    },
    [...NOTES, block(3), block(3).slice(0, 40), "-->"],
  ],
  "long Markdown": [(text) => [...chunksIn(text)], [...NOTES, "~~~\n", "-->", "\n\n"]],
  "text for a pull request": [
    inert,
    ["@a", "#1", "http://", "www.", "&", "_", "~", "$", "closes "],
  ],
  "text for a terminal": [
    (text) => [widthOf(text), cutToWidth(text, 80), wrapPieces([text], 80)],
    ["漢", "\u0301", "😀", "\u200d", "\ud800", "\u001b["],
  ],
  "lists of pushed files": [
    async (text) => {
      const id = "k".repeat(16);
      const named = text.split("\n").map((name) => ({ name, work: null, base: null }));
      for (const list of [text, JSON.stringify({ format: 1, checkpoint: id, files: named })]) {
        const draft = { subject: "Files", signature: "A <a@example.com> 0 +0000" };
        const files = [["files.json", Buffer.from(list)]];
        const commit = await writeChain(repo, null, [{ ...draft, files }]);
        await readParcel(repo, repo, { commit, id }).catch((error) => {
          if (!(error instanceof UserError)) throw error;
        });
      }
    },
    ["a/", "../", ".git", '{"files":[', '{"name":"', "\xe2\x80\x8c"],
  ],
  reflogs: [
    (text) => {
      scratch.write(".git/logs/refs/heads/fuzzed", text);
      readReflogFile(repo, "refs/heads/fuzzed");
    },
    [`${"a".repeat(40)} `, "> 1 +0000", "commit: ", "> 1"],
  ],
};
