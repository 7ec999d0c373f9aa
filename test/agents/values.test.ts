import fc from "fast-check";
import { expect, test } from "vitest";
import { JSON_VALUES } from "../../src/agents/settings/json-values.js";
import { TOML_VALUES } from "../../src/agents/settings/toml-values.js";
import { installAgent, uninstallAgents } from "../../src/index.js";
import { scratchRepo } from "../support/scratch.js";
import { jsonList, jsonObject } from "./json-layouts.js";
import { isSubsequence } from "./support.js";

const CONFIG = ".codex/config.toml";
const SERVER = { command: "git", args: ["checkpoint", "mcp"] };

test("in any layout of JSON, values are only inserted, and come out exactly", () => {
  const rules = jsonList("[", fc.array(fc.constant('"mine"'), { maxLength: 2 }), "]");
  const files = jsonObject(
    ["permissions", jsonObject(["allow", rules], ["ask", rules], ["deny", rules])],
    ["mcpServers", jsonObject(["other", fc.constant("{}")])],
    ["model", fc.constant('"x"')],
  );
  const wanted = fc.shuffledSubarray([
    { at: ["permissions", "allow"], items: ["a", "b"] },
    { at: ["permissions", "ask"], items: ["c"] },
    { at: ["mcpServers"], members: { checkpoint: SERVER } },
    { at: [], members: { $schema: "x" } },
  ]);
  const property = fc.property(files, wanted, (original, all) => {
    let text = original;
    const additions = all.map((values) => {
      const [edited, addition] = JSON_VALUES.add(text, values as never);
      text = edited;
      return addition;
    });
    expect(isSubsequence(original, text)).toBe(true);
    for (const { at, items, members } of all) {
      const found = structuredClone(JSON_VALUES.read(text, at));
      expect(found).toEqual(
        items ? expect.arrayContaining(items) : expect.objectContaining(members),
      );
    }
    expect(additions.reduceRight((left, each) => JSON_VALUES.remove(left, each), text)).toBe(
      original,
    );
  });
  fc.assert(property, { seed: 8, numRuns: 500 });
});

test("however Codex's TOML was saved, it gains a table and gets its bytes back", async () => {
  const repo = await scratchRepo();
  const opened = await repo.open();
  const theirs =
    '# café\nmodel = "x"\nnote = """\n[mcp_servers.checkpoint]\n"""\n[mcp_servers.a]\nb = 1';
  const texts = ["", "\n", theirs, `${theirs}\n`, `\ufeff${theirs}\n`.replaceAll("\n", "\r\n")];
  for (const text of [...texts, 'mcp_servers.a.command = "b" # last']) {
    repo.write(CONFIG, text);
    expect((await installAgent(opened, "codex")).problems).toEqual([]);
    const edited = repo.read(CONFIG);
    expect(edited.startsWith(text)).toBe(true);
    if (text.includes("\r")) expect(edited).not.toMatch(/[^\r]\n/);
    expect(TOML_VALUES.read(edited.replace("\ufeff", ""), ["mcp_servers", "checkpoint"])).toEqual(
      SERVER,
    );
    await uninstallAgents(opened);
    expect(repo.read(CONFIG)).toBe(text);
  }
});

test.each([
  [
    "a table after ours",
    "a = 1",
    '\n[projects.x]\nb = "c"\n',
    'a = 1\n\n\n[projects.x]\nb = "c"\n',
  ],
  ["one right after ours", "a = 1\n", "[b]\n", "a = 1\n[b]\n"],
])("%s stays when ours goes", async (_, before, added, after) => {
  const repo = await scratchRepo();
  repo.write(CONFIG, before);
  await installAgent(await repo.open(), "codex");
  repo.write(CONFIG, repo.read(CONFIG) + added);
  await uninstallAgents(await repo.open());
  expect(repo.read(CONFIG)).toBe(after);
});

test("a server that the user registered, or has changed since, is theirs", async () => {
  const repo = await scratchRepo();
  const opened = await repo.open();
  const byHand = JSON.stringify({ mcpServers: { checkpoint: SERVER } });
  repo.write(".mcp.json", byHand);
  for (const agent of ["claude", "codex"]) await installAgent(opened, agent);
  const changed = `${repo.read(CONFIG)}startup_timeout_sec = 30\n`;
  repo.write(CONFIG, changed);
  const { todo } = await uninstallAgents(opened);
  expect([repo.read(".mcp.json"), repo.read(CONFIG)]).toEqual([byHand, changed]);
  expect(todo).toEqual([`'mcp_servers.checkpoint' in ${CONFIG} was edited and is kept`]);
});

test.each([
  ["model = ", "problems", "is not valid TOML (line 1"],
  ["mcp_servers = {}\n", "todo", "add this by hand: checkpoint = { command = "],
] as const)("the config %j is left alone, and the hooks still go in", async (text, list, said) => {
  const repo = await scratchRepo();
  repo.write(CONFIG, text);
  const result = await installAgent(await repo.open(), "codex");
  expect(JSON.stringify(result[list])).toContain(said);
  expect([repo.read(CONFIG), repo.exists(".codex/hooks.json")]).toEqual([text, true]);
});
