import parser from "yargs-parser";
import { UsageError } from "../support/errors.js";
import { closestWord } from "../support/suggest.js";
import { COMMON_FLAGS, type Arguments, type Command, type Flag, type Flags } from "./command.js";

// Text must arrive as it was typed: no numbers, no dotted paths, and a value may start with a dash.
const CONFIGURATION = {
  "camel-case-expansion": false,
  "dot-notation": false,
  "greedy-arrays": false,
  "nargs-eats-options": true,
  "parse-numbers": false,
  "parse-positional-numbers": false,
  "populate--": true,
  "strip-aliased": true,
  "unknown-options-as-args": false,
} satisfies Partial<parser.Configuration>;

export function parseArguments(name: string, command: Command, argv: readonly string[]): Arguments {
  const specs: Flags = { ...command.flags, ...COMMON_FLAGS };
  const names = Object.keys(specs);
  const valued = names.filter((flag) => specs[flag]?.type !== "switch");
  const seeHelp = `see 'git checkpoint ${name} -h'`;
  const { argv: parsed, error } = parser.detailed(spellOut(argv, specs), {
    string: valued,
    narg: Object.fromEntries(names.map((flag) => [flag, valued.includes(flag) ? 1 : 0])),
    configuration: CONFIGURATION,
  });
  const {
    _: positional,
    "--": rest = [],
    ...given
  } = parsed as Record<string, unknown> & { _: string[]; "--"?: string[] };
  const flags: Record<string, unknown> = {};
  for (const [flag, value] of Object.entries(given)) {
    const spec = Object.hasOwn(specs, flag) ? specs[flag] : undefined;
    if (spec) flags[flag] = error ? value : checkValue(flag, spec, value);
    else {
      const meant = closestWord(flag, flag.length > 2 ? names : []);
      throw new UsageError(`unknown option '${flag.length > 1 ? "--" : "-"}${flag}'`, {
        hint: meant ? `did you mean '--${meant}'?` : seeHelp,
      });
    }
  }
  if (error) {
    const flag = error.message.split(": ").at(-1) ?? "";
    const fault = valued.includes(flag) ? "needs a value" : "takes no value";
    throw new UsageError(`the option '--${flag}' ${fault}`, { hint: seeHelp });
  }
  const [words, paths] = command.takesPaths ? [positional, rest] : [[...positional, ...rest], []];
  if (!flags.help) checkWords(name, command, words);
  return { flags: flags as Arguments["flags"], words, paths };
}

/** Turns git's short forms (`-m x`, `-mx`, `-n5`, `-5`) into long ones, and leaves values alone. */
function spellOut(argv: readonly string[], specs: Flags): string[] {
  const spelt: string[] = [];
  for (let at = 0; at < argv.length; at++) {
    const word = (argv[at] ?? "").replace(/^-(?=\d+$)/, "-n");
    if (word === "--") return [...spelt, ...argv.slice(at)];
    const [, letter, attached = ""] = /^-([a-zA-Z])([^]*)$/.exec(word) ?? [];
    const [name, spec] =
      Object.entries(specs).find(
        ([flag, { short }]) => word === `--${flag}` || (letter && short === letter),
      ) ?? [];
    if (!spec || (spec.type === "switch" && attached)) spelt.push(word);
    else if (spec.type === "switch" || (!attached && at + 1 === argv.length))
      spelt.push(`--${name}`);
    else spelt.push(`--${name}`, attached || (argv[++at] ?? ""));
  }
  return spelt;
}

function checkValue(flag: string, { type, choices }: Flag, value: unknown): unknown {
  const values = [value].flat();
  if (type === "switch") return values.at(-1);
  if (values.some((item) => typeof item !== "string")) {
    throw new UsageError(`unknown option '--no-${flag}'`, {
      hint: `leave out '--${flag}' instead`,
    });
  }
  const wrong = choices && (values as string[]).find((item) => !choices.includes(item));
  if (wrong !== undefined) {
    throw new UsageError(`'${wrong}' is not a value of '--${flag}'`, {
      hint: `use one of: ${choices?.join(", ")}`,
    });
  }
  if (type === "list") return values;
  if (values.length === 1) return values[0];
  // Keeping only the last would drop words that the user meant to save.
  throw new UsageError(`the option '--${flag}' was given more than once`, { hint: "give it once" });
}

function checkWords(
  name: string,
  { words: [least, most] = [0, 0], usage }: Command,
  words: string[],
): void {
  const hint = `usage: git checkpoint ${name} ${usage[0] ?? ""}`.trim();
  if (words.length < least) throw new UsageError(`'${name}' needs an argument`, { hint });
  if (words.length > most) {
    const quoting = "put a command's name first, and quote text that has spaces";
    throw new UsageError(`unexpected argument '${words[most]}'`, {
      hint: name === "save" ? quoting : hint,
    });
  }
}

/** A flag's value as a whole number. */
export function parseCount(flag: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (/^\d{1,15}$/.test(value)) return Number(value);
  throw new UsageError(`'${value}' is not a value of '${flag}'`, { hint: "give a whole number" });
}
