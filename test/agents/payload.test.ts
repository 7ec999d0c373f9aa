import fc from "fast-check";
import { expect, test } from "vitest";
import { parsePayload } from "../../src/agents/payload.js";
import { AGENTS, UserError } from "../../src/index.js";

test.each([
  [{ transcript_path: "/h/.gemini/tmp/chats/chats/session-1.jsonl" }, { subagent: false }],
  [{ transcript_path: "/h/.gemini/tmp/subagents/chats/session-1.jsonl" }, { subagent: false }],
  [{ transcript_path: "/h/.gemini/tmp/app/chats/parent/1.jsonl" }, { subagent: true }],
  [{ transcript_path: "C:\\h\\s1\\subagents\\run\\agent-1.jsonl" }, { subagent: true }],
  [{ transcript_path: "/h/agent-transcripts/c1/subagents/c2.jsonl" }, { subagent: true }],
  [{ transcript_path: "/x/s1.jsonl", model: "gpt-x" }, { agent: "codex" }],
  [{ transcript_path: "/x/s1.jsonl", model: "claude-x" }, { agent: "claude" }],
])("the payload %o is read as %o", (raw, expected) => {
  expect(parsePayload(Buffer.from(JSON.stringify(raw)), {})).toMatchObject(expected);
});

test("any payload is read or refused", () => {
  const names = fc.constantFrom(
    ...["session_id", "cwd", "transcript_path", "workspace_roots", "loop_count", "status"],
    ...["text", "model", "conversation_id", "hook_event_name", "__proto__"],
  );
  const objects = fc.dictionary(names, fc.jsonValue()).map((value) => JSON.stringify(value));
  const bytes = fc.oneof(objects, fc.uint8Array()).map((input) => Buffer.from(input));
  const property = fc.property(bytes, (input) => {
    let payload;
    try {
      payload = parsePayload(input, {});
    } catch (error) {
      return void expect(error).toBeInstanceOf(UserError);
    }
    expect([...AGENTS, "unknown"]).toContain(payload.agent);
    expect(payload.sessionId).not.toBe("");
    const { roots = [], ...facts } = payload;
    expect(
      [...Object.values(facts), ...roots].filter((value) => typeof value === "object"),
    ).toEqual([]);
  });
  fc.assert(property, { seed: 8, numRuns: 500 });
});
