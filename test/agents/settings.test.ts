import fc from "fast-check";
import { expect, test } from "vitest";
import { addHooks, eventsOf, hookedEvents, removeHooks } from "../../src/agents/settings/hooks.js";
import { BadSettings } from "../../src/agents/settings/jsonc.js";
import { outlineOf } from "../../src/agents/settings/outline.js";
import { AGENTS } from "../../src/index.js";
import { jsonList, jsonObject } from "./json-layouts.js";
import { isSubsequence } from "./support.js";

test("in any layout, adding only inserts text and removing takes out just that", () => {
  const event = jsonList("[", fc.array(fc.constant('{"command": "mine"}'), { maxLength: 2 }), "]");
  const hooks = jsonObject(["Stop", event], ["stop", event], ["Other", event]);
  const files = jsonObject(
    ["version", fc.constant("1")],
    ["env", fc.json({ maxDepth: 1 })],
    ["hooks", hooks],
    ["model", fc.constant('"x"')],
  );
  const property = fc.property(files, fc.constantFrom(...AGENTS), (text, agent) => {
    const added = addHooks(text, agent, eventsOf(agent));
    expect(hookedEvents(added, agent)).toEqual(eventsOf(agent));
    expect(isSubsequence(text, added)).toBe(true);
    expect(outlineOf(text)).not.toMatch(/mine|env|model|Other|note/);
    expect(removeHooks(added, agent, outlineOf(text))).toBe(text);
  });
  fc.assert(property, { seed: 8, numRuns: 1000 });
});

test("any text is merged into or refused", () => {
  const token = fc.constantFrom(
    ...'{}[]:,"\n1'.split(""),
    '"hooks":',
    '"Stop":',
    "//",
    "/*",
    "*/",
    "null",
  );
  const property = fc.property(fc.array(token), (tokens) => {
    let added;
    try {
      added = addHooks(`{${tokens.join("")}}`, "claude", ["Stop"]);
    } catch (error) {
      return void expect(error).toBeInstanceOf(BadSettings);
    }
    expect(hookedEvents(added, "claude")).toEqual(["Stop"]);
  });
  fc.assert(property, { seed: 8, numRuns: 2000 });
});
