import type { Argv } from "yargs";
import { flagsOf, type Command, type Commands, type Described, type Flag } from "./command.js";
import { createProgram, declareFlags } from "./program.js";
import { COMMAND_GROUPS } from "./registry.js";

const WIDTH = 80;

export const TAGLINE = "save where your work stands, and pick it up again";

export const SYNOPSIS = [
  "git checkpoint [-m <title>] [<options>]",
  "git checkpoint <command> [<options>]",
];

export const FIRST_STEPS: readonly Described[] = [
  ['-m "Token refresh race fixed" --next "Load-test it"', "Save a checkpoint"],
  ["resume", "See where you were, and what has changed since"],
  ["init --agent claude", "Have a coding agent save and resume by itself"],
];

/** As in git's own help, three dots mark an option that can be repeated. */
export const placeholderOf = ({ type, value = "<text>" }: Flag): string =>
  ({ switch: "", text: value, list: `${value}...` })[type];

export const meaningOf = ({ choices, help }: Flag): string =>
  `${help}${choices ? `: ${choices.join(", ")}` : ""}`;

export function usageLines(name: string, { usage }: Command): string[] {
  return usage.map((form) => `git checkpoint ${name === "save" ? "[save]" : name} ${form}`.trim());
}

export const exampleLines = (examples: readonly Described[]): string[] =>
  examples.flatMap(([args, meaning]) => [`# ${meaning}`, `git checkpoint ${args}`.trim()]);

export const paragraphs = (text: string): string[] =>
  text.split(/\n\s*\n/).map((paragraph) => paragraph.replace(/\s+/g, " ").trim());

export function commandHelp(name: string, command: Command): Promise<string> {
  const program = declareFlags(createProgram(), command);
  for (const [flag, spec] of Object.entries(flagsOf(command))) {
    program.describe(flag, `${placeholderOf(spec)} ${meaningOf(spec)}`.trim());
    if (spec.group) program.group(flag, `${spec.group}:`);
  }
  // yargs makes columns of text that is parted by tabs.
  const settings = command.settings?.map(([setting, meaning]) => `  ${setting}  \t${meaning}`);
  if (settings) program.epilogue(["Settings:", ...settings].join("\n"));
  program.usage(paragraphs(command.description).join("\n\n"));
  return page(usageLines(name, command), program, command.examples);
}

export async function overview(commands: Commands): Promise<string> {
  const summaries = new Map(commands.map(([name, { summary }]) => [name, summary]));
  const groups = Object.entries(COMMAND_GROUPS).map(([heading, members]) =>
    [
      `${heading}:`,
      ...Object.keys(members).map((name) => `  ${name}  \t${summaries.get(name)}`),
    ].join("\n"),
  );
  const program = createProgram()
    .usage(`Git checkpoint: ${TAGLINE}.`)
    .epilogue(groups.join("\n\n"));
  const text = await page(SYNOPSIS, program, FIRST_STEPS);
  return `${text}\n\n'git checkpoint <command> -h' shows a command's options.`;
}

/** Command lines stay outside yargs's layout, since a wrapped one could not be pasted. */
async function page(
  usage: string[],
  program: Argv,
  examples: readonly Described[],
): Promise<string> {
  return [
    `usage: ${usage.join("\n   or: ")}`,
    await program.usageConfiguration({ "hide-types": true }).wrap(WIDTH).getHelp(),
    ["Examples:", ...exampleLines(examples)].join("\n  "),
  ].join("\n\n");
}
