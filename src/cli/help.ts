import { COMMON_FLAGS, type Command, type Described, type Flags } from "./command.js";
import { loadAllCommands } from "./registry.js";

const WIDTH = 80;

export const TAGLINE = "save where your work stands, and pick it up again";

export const FIRST_STEPS: readonly Described[] = [
  ['-m "Token refresh race fixed" --next "Load-test it"', "Save a checkpoint"],
  ["resume", "See where you were, and what has changed since"],
  ["render snapshot", "Write the checkpoints to snapshot.md"],
];

function wrap(text: string, indent: number): string {
  const lines = text
    .replace(/\s+/g, " ")
    .match(new RegExp(`\\S(.{0,${WIDTH - indent - 1}}(?= |$)|\\S*)`, "g"));
  return (lines ?? []).join(`\n${" ".repeat(indent)}`);
}

function table(rows: readonly Described[]): string {
  const width = Math.min(26, Math.max(...rows.map(([name]) => name.length)));
  const gap = (name: string): string =>
    name.length > width ? `\n${" ".repeat(width + 4)}` : " ".repeat(width + 2 - name.length);
  return rows
    .map(([name, meaning]) => `  ${name}${gap(name)}${wrap(meaning, width + 4)}`)
    .join("\n");
}

function examples(rows: readonly Described[]): string {
  const shown = rows.map(
    ([args, meaning]) => `  # ${meaning}\n  ${`git checkpoint ${args}`.trim()}`,
  );
  return `Examples:\n${shown.join("\n")}`;
}

export function describeFlags(flags: Flags): Described[] {
  return Object.entries(flags).map(([name, { short, type, value = "<text>", choices, help }]) => [
    `${short ? `-${short}, ` : ""}--${name}${type === "switch" ? "" : ` ${value}`}`,
    `${help}${choices ? `: ${choices.join(", ")}` : ""}${type === "list" ? " (repeatable)" : ""}`,
  ]);
}

export function usageLines(name: string, { usage }: Command): string[] {
  const forms = usage.length > 0 ? usage : [""];
  return forms.map((form) => `git checkpoint ${name === "save" ? "[save]" : name} ${form}`.trim());
}

export const paragraphs = (text: string): string[] =>
  text.split(/\n\s*\n/).map((paragraph) => paragraph.replace(/\s+/g, " ").trim());

export function commandHelp(name: string, command: Command): string {
  return [
    `usage: ${usageLines(name, command).join("\n   or: ")}`,
    ...paragraphs(command.description).map((paragraph) => wrap(paragraph, 0)),
    `Options:\n${table(describeFlags({ ...command.flags, ...COMMON_FLAGS }))}`,
    ...(command.settings ? [`Settings:\n${table(command.settings)}`] : []),
    examples(command.examples),
  ].join("\n\n");
}

export async function overview(): Promise<string> {
  const commands = await loadAllCommands();
  return [
    "usage: git checkpoint [-m <title>] [<options>]\n   or: git checkpoint <command> [<options>]",
    `Git checkpoint: ${TAGLINE}.`,
    `Commands:\n${table(commands.map(([name, { summary }]) => [name, summary]))}`,
    examples(FIRST_STEPS),
    "'git checkpoint <command> -h' shows a command's options.",
  ].join("\n\n");
}
