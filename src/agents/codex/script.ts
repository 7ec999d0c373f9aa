import type { Json } from "../dialogue/types.js";

export interface ScriptCall {
  name: string;
  input: Json;
}

const MAX_SCRIPT_LENGTH = 2 ** 18;

// Strings are matched whole, so that nothing inside one is taken for code.
const STRING = ['"', "'", "`"]
  .map((q) => `${q}[^${q}\\\\]*(?:\\\\[^][^${q}\\\\]*)*${q}?`)
  .join("|");
const TOKEN = new RegExp(`\\btools\\.(\\w+)\\(|(${STRING}|\\w+)(\\s*:)?|//.*|[},]`, "g");

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

/**
 * The calls in a script that Codex's model wrote for its `exec` tool, with the arguments that are
 * written out as literals. The script is only scanned, and never run.
 */
export function callsInScript(script: string): ScriptCall[] {
  const calls: ScriptCall[] = [];
  // A plan or a patch is often put in a variable first.
  let plan: Json[] = [];
  let patch: string | undefined;
  let item: Json = {};
  let key: string | undefined;
  for (const [token, name, word, colon] of script.slice(0, MAX_SCRIPT_LENGTH).matchAll(TOKEN)) {
    const call = calls.at(-1);
    if (name) {
      if (call?.name === "update_plan") plan = [];
      if (call?.name === "apply_patch" && call.input.input === patch) patch = undefined;
      calls.push({
        name,
        input: name === "update_plan" ? { plan } : name === "apply_patch" ? { input: patch } : {},
      });
    } else if (word && colon) key = valueOf(word) ?? word;
    else if (word) {
      const value = valueOf(word);
      if (value?.includes("*** Begin Patch")) patch = value;
      if (call?.name === "apply_patch") call.input.input ??= patch;
      if (key && value !== undefined) item[key] = value;
      if (key && call) call.input[key] ??= value;
      key = undefined;
    } else if (token === "}") {
      if (item.step) plan.push(item);
      item = {};
    }
  }
  return calls.filter(
    ({ name, input }) => name !== "update_plan" || (input.plan as Json[]).length > 0,
  );
}

/** A string or a number. Undefined for a variable. */
function valueOf(word: string): string | undefined {
  if (/^\w/.test(word)) return /^\d+$/.test(word) ? word : undefined;
  return word
    .slice(1, -1)
    .replace(/\\(u[\da-f]{4}|[^])/gi, (_, code: string) =>
      code.length > 1 ? String.fromCharCode(parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
    );
}
