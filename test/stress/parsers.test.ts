import { expect, inject, test } from "vitest";
import { parseRequest } from "../../src/actions/conversation/request.js";
import { isUnreadable, parseRecord } from "../../src/entry/record.js";
import { Refusal } from "../../src/formats/conversations/refusal.js";
import { parseStatus } from "../../src/git/status.js";
import {
  createRedactor,
  importPaths,
  parseSavepoints,
  readTranscript,
  UserError,
} from "../../src/index.js";
import { searchableText } from "../../src/log/searchable.js";
import { seeded } from "../support/random.mjs";
import { entryNumber } from "../support/records.js";
import { scratchRepo } from "../support/scratch.js";
import { publishRequest } from "./publish-request.js";

const scratch = await scratchRepo();
const repo = await scratch.open();
const redactor = createRedactor(repo);
const random = seeded(inject("seed"));

const SHAPES = inject("short") ? 4 : 40;
const SMALL = 30_000;
// Linear is 10 and quadratic is 100. Times too short to trust count as this long.
const [MAX_GROWTH, MIN_MS_LENGTH] = [30, 5];

const COMMON = [
  "\n",
  "\r\n",
  " ",
  "\t",
  "x",
  "é",
  '"',
  "\\",
  "<",
  ">",
  "[",
  "](",
  "`",
  "```\n",
  "<!--",
  ":",
  "-",
  "*",
  "#",
  "|",
];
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

const PARSERS = {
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
      if (!isUnreadable(record)) searchableText(record, Buffer.from(text));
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
};

async function cpuMs(parse, text) {
  const before = process.cpuUsage();
  try {
    await parse(text);
  } catch (error) {
    if (!(error instanceof UserError || error instanceof Refusal)) throw error;
  }
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

test.each(Object.entries(PARSERS))("%s: no crash, and linear time", async (_, [parse, own]) => {
  for (let shape = 0; shape < SHAPES; shape++) {
    // A short unit repeated finds quadratic rescans, and a long one finds crashes.
    const pieces = Array.from({ length: shape % 4 === 3 ? 300 : 1 + random.below(3) }, () =>
      random.pick(random.next() < 0.5 ? own : COMMON),
    );
    const unit = pieces.join("");
    const text = unit.repeat(Math.ceil(SMALL / unit.length));
    const small = Math.max(await cpuMs(parse, text), MIN_MS_LENGTH);
    if (inject("short")) continue;
    const large = Math.min(
      await cpuMs(parse, text.repeat(10)),
      await cpuMs(parse, text.repeat(10)),
    );
    expect.soft(large / small, JSON.stringify(unit.slice(0, 80))).toBeLessThan(MAX_GROWTH);
  }
});
