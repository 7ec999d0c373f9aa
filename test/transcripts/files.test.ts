import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as zlib from "node:zlib";
import { expect, test } from "vitest";
import { readTranscript } from "../../src/index.js";
import { scratchFolder } from "../support/scratch.js";
import { claude, codex, gemini, jsonl, read } from "./records.js";

const ANSWER = "Café 日本語 🎉: it holds the lock.";
const CLEAN = jsonl([claude.user("u", null, "Fix the race"), claude.reply("a", "u", ANSWER)]);

test.each<[string, string | Buffer]>([
  ["a BOM and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16()],
  ["no final line feed", CLEAN.trimEnd()],
  ["a half-written last line", `${CLEAN}{"type":"assistant","message":{"content":[{"te`],
  ["unknown and broken lines", `{"type":"new"}\n\n[1]\nnull\n{"a":\n${CLEAN}`],
  ["gzip", zlib.gzipSync(CLEAN)],
  ["indented records", CLEAN.replace(/.+/g, (line) => JSON.stringify(JSON.parse(line), null, 2))],
])("%s reads as the clean file does", async (_, content) => {
  expect(await read(content)).toEqual({ ...(await read(CLEAN)), response: ANSWER });
});

test("zstd is read, or refused with the remedy where Node lacks it", async () => {
  const { zstdCompressSync } = zlib as { zstdCompressSync?: (text: string) => Buffer };
  if (zstdCompressSync) expect((await read(zstdCompressSync(CLEAN))).response).toBe(ANSWER);
  else await expect(read(Buffer.from("28b52ffd00", "hex"))).rejects.toThrow("compressed with zstd");
});

test.skipIf(process.platform === "win32")("a pipe is read in one pass", async () => {
  const folder = scratchFolder();
  folder.write("source", CLEAN);
  await promisify(execFile)("mkfifo", [folder.path("pipe")]);
  const writing = folder.exec("sh", "-c", "cat source > pipe");
  expect((await readTranscript(folder.path("pipe"), { quick: true })).response).toBe(ANSWER);
  await writing;
});

test("what is no transcript is refused with the cause", async () => {
  const folder = scratchFolder();
  await expect(read("# Notes\n")).rejects.toThrow("is not a transcript");
  await expect(read('{"title":"An entry"}\n')).rejects.toThrow("is not a transcript");
  await expect(read("")).rejects.toThrow("is not a transcript");
  await expect(read('[{"mapping":{},"a":NaN}]')).rejects.toThrow("is not valid JSON");
  await expect(read("PK\x03\x04")).rejects.toThrow("is a zip archive");
  await expect(read(zlib.gzipSync(CLEAN).subarray(0, 40))).rejects.toThrow("cannot read");
  await expect(readTranscript(folder.path("none"))).rejects.toThrow("ENOENT");
  await expect(readTranscript(folder.dir)).rejects.toThrow("EISDIR");
});

test("an oversized or damaged record is passed over with a warning", async () => {
  const warnings: string[] = [];
  const reporter = { warn: (message: string) => void warnings.push(message), progress() {} };
  const huge = claude.user("r", "a", claude.result("t1", "x".repeat(17 * 2 ** 20)));
  const transcript = await read(
    `${CLEAN}{"type":"user",}\n` + jsonl([huge, claude.user("u2", "r", "Thanks")]),
    {
      reporter,
    },
  );
  expect(transcript.response).toBe(ANSWER);
  expect(warnings).toEqual([
    expect.stringContaining("1 record of invalid JSON"),
    expect.stringContaining("1 record larger than 16 MiB"),
  ]);
});

test("a long tool result still counts for what else it says", async () => {
  const output = 'A "quoted" path\\'.repeat(10_000);
  const toolUseResult = { output, task: { id: "1", subject: "Test it" } };
  const result = claude.user("r", "a", claude.result("t1", output), { toolUseResult });
  const long = `${output} {"type":"tool_result"}`;
  const records = jsonl([result, claude.reply("b", "r", long)]);
  expect(await read(CLEAN + records)).toMatchObject({ todos: ["Test it"], response: long });
});

const TURNS = Array.from({ length: 1000 }, (_, turn) => turn);
const said = (turn: number) => `Answer ${turn}: ${"words ".repeat(1600)}`;

test("a session far longer than what is kept in reach is still exact", async () => {
  const usage = { input_tokens: 2, output_tokens: 1 };
  const tree = TURNS.flatMap((turn) => [
    claude.user(`u${turn}`, turn ? `a${turn - 1}` : null, `Request ${turn}`),
    claude.reply(`a${turn}`, `u${turn}`, said(turn), { usage }),
  ]);
  const content = jsonl([...tree, claude.user("back", "a950", "Thanks")]);
  const expected = { response: said(950), label: "Request 0", sessionId: "s1" };
  expect(await read(content)).toMatchObject({ ...expected, tokens: { total: 3000 } });
  const quick = await read(content, { quick: true });
  expect(quick).toMatchObject({ ...expected, abridged: true });
  expect([quick.tokens, quick.coverage]).toEqual([undefined, undefined]);

  const list = TURNS.flatMap((turn) => [
    gemini.user(`u${turn}`, `Request ${turn}`),
    gemini.reply(`a${turn}`, said(turn)),
  ]);
  expect(await read([gemini.header(), ...list, { $rewindTo: "u951" }])).toMatchObject(expected);
  const legacy = JSON.stringify({ ...gemini.header(), messages: list }, null, 2);
  expect(await read(legacy, { quick: true })).toMatchObject({
    ...expected,
    response: said(999),
    abridged: true,
  });
});

test("quick reading keeps Codex's total, and looks further back for a response", async () => {
  const output = codex.item({ type: "function_call_output", output: "x".repeat(2 ** 20) });
  const records = [
    ...[codex.meta(), codex.say("user", "Fix the race"), codex.say("assistant", "A stale answer.")],
    ...[codex.count(10, 0, 1), ...Array(6).fill(output), codex.say("assistant", ANSWER)],
    ...[...Array(3).fill(output), codex.count(900, 800, 50)],
  ];
  const glance = await read([...records, output], { glance: true });
  expect([glance.label, glance.response, glance.tokens]).toEqual([
    "Fix the race",
    ANSWER,
    expect.objectContaining({ total: 950 }),
  ]);
  expect(await read(records, { quick: true })).toMatchObject({
    response: ANSWER,
    sessionId: "s1",
    tokens: { total: 950 },
    abridged: true,
  });
});
