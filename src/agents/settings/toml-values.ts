import { getStaticTOMLValue, ParseError, parseTOML, type AST } from "toml-eslint-parser";
import { isObject } from "../../support/json.js";
import { BadSettings } from "./jsonc.js";
import { namesOf, type Syntax } from "./values.js";

// A member is a table of its own at the end of the file, where it cannot take in the user's keys.

function parse(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: "1.1" });
  } catch (error) {
    if (!(error instanceof ParseError)) throw new BadSettings("is nested too deeply");
    const fault = error.message.toLowerCase();
    throw new BadSettings(`is not valid TOML (line ${error.lineNumber}: ${fault})`);
  }
}

export const TOML_VALUES: Syntax = {
  empty: "",

  read: (text, at) =>
    at.reduce<unknown>(
      (parent, name) => (isObject(parent) ? parent[name] : undefined),
      getStaticTOMLValue(parse(text)),
    ),

  add(original, values) {
    const newline = original.includes("\r\n") ? "\r\n" : "\n";
    const blank = newline.repeat(original === "" ? 0 : original.endsWith("\n") ? 1 : 2);
    const lines = Object.entries("members" in values ? values.members : {}).flatMap(
      ([name, table]) => [`[${[...values.at, name].join(".")}]`, ...pairsOf(table as object)],
    );
    const text = original + blank + lines.join(newline) + newline;
    try {
      parse(text);
    } catch {
      throw new BadSettings(`has a '${values.at.join(".")}' that takes no further table`);
    }
    return [text, { ...values, made: 0, blank }];
  },

  remove(installed, addition) {
    let text = installed;
    for (const name of namesOf(addition).toReversed()) {
      const key = JSON.stringify([...addition.at, name]);
      const table = parse(text).body[0].body.find(
        (node) => node.type === "TOMLTable" && JSON.stringify(node.resolvedKey) === key,
      );
      if (!table) continue;
      const before = text.slice(0, table.range[0]);
      const after = text.slice(table.range[1]).replace(/^\r?\n/, "");
      const { blank = "" } = addition;
      const trimmed = before.endsWith(blank)
        ? before.slice(0, before.length - blank.length)
        : before;
      // A table that was added after ours must still start a line.
      text = (after === "" || trimmed.endsWith("\n") ? trimmed : before) + after;
    }
    return text;
  },

  spell: (values) =>
    "items" in values ? toToml(values.items) : pairsOf(values.members).join(", "),
};

const pairsOf = (table: object): string[] =>
  Object.entries(table).map(([key, value]) => `${key} = ${toToml(value)}`);

/** Our values are ASCII strings, flags and lists of them, which JSON spells as TOML does. */
function toToml(value: unknown): string {
  if (isObject(value)) return `{ ${pairsOf(value).join(", ")} }`;
  return Array.isArray(value) ? `[${value.map(toToml).join(", ")}]` : JSON.stringify(value);
}
