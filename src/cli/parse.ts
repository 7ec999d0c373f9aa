import type { Argv } from "yargs";
import { UsageError } from "../support/errors.js";
import { closestWord } from "../support/suggest.js";
import { flagsOf, type Arguments, type Command, type Flags } from "./command.js";
import { createProgram, declareFlags } from "./program.js";

/** What yargs read. `_` starts with the command's name. */
type Parsed = Record<string, unknown> & { _: unknown[]; "--"?: unknown[] };

/** Returns nothing when the line asks for help. */
export function parseArguments(
  name: string,
  command: Command,
  argv: readonly string[],
): Arguments | undefined {
  const specs = flagsOf(command);
  const [minWords, maxWords] = command.words ?? [0, 0];
  const usage = `usage: git checkpoint ${name} ${command.usage[0] ?? ""}`.trim();
  const program = createProgram();
  let result: Arguments | undefined;

  const checkWords = (parsed: Parsed): true => {
    const extra = wordsAndPaths(command, parsed).words[maxWords];
    if (extra === undefined) return true;
    const quoting = "put a command's name first, and quote text that has spaces";
    throw new UsageError(`unexpected argument '${extra}'`, {
      hint: name === "save" ? quoting : usage,
    });
  };
  const declare = (inner: Argv): Argv =>
    declareFlags(inner, command)
      .strictOptions()
      .demandCommand(minWords, `'${name}' needs an argument`)
      .check((parsed) => checkRepeats(specs, parsed) && checkWords(parsed))
      // Exiting only marks the line as answered, so that yargs skips validation and the handler.
      .middleware(({ help }) => void (help && inner.exit(0, new Error("help"))), true);

  program
    .command(name, command.summary, declare, (parsed) => {
      result = { flags: flagValues(specs, parsed), ...wordsAndPaths(command, parsed) };
    })
    .fail((message, error: Error | undefined) => {
      if (error instanceof UsageError) throw error;
      const parsed = program.parsed ? program.parsed.argv : { _: [] };
      const seeHelp = `see 'git checkpoint ${name} -h'`;
      throw (
        unknownFlag(specs, parsed, seeHelp) ??
        wrongChoice(specs, parsed) ??
        new UsageError(message, { hint: error ? seeHelp : usage })
      );
    })
    .parseSync([name, ...expandShortFlags(argv, specs)]);
  return result;
}

/** Git reads `-mfixed` as `-m fixed` and `-5` as `-n 5`, where yargs would see a group of flags. */
function expandShortFlags(argv: readonly string[], specs: Flags): string[] {
  const expanded: string[] = [];
  let isValue = false;
  for (const [at, word] of argv.entries()) {
    if (word === "--" && !isValue) return [...expanded, ...argv.slice(at)];
    // yargs keeps these names for itself, and never validates them.
    if (!isValue && /^(--(no-)?(get-yargs-completions|\$0|_(=|$))|-h.)/.test(word)) {
      throw new UsageError(`unknown option '${word}'`, { hint: "see 'git checkpoint -h'" });
    }
    const words: string[] = isValue ? [word] : spelledOut(word.replace(/^-(?=\d+$)/, "-n"), specs);
    expanded.push(...words);
    const long = words.at(-1) ?? "";
    const type: string | undefined = long.startsWith("--") ? specs[long.slice(2)]?.type : undefined;
    isValue = !isValue && (type === "text" || type === "list");
  }
  return expanded;
}

/** In a group such as `-em`, each letter is a flag, up to the first that takes a value. */
function spelledOut(word: string, specs: Flags): string[] {
  const [, letter, rest = ""] = /^-([a-z])([^]*)$/i.exec(word) ?? [];
  if (!letter) return [word];
  const name = Object.keys(specs).find((key) => specs[key]?.short === letter) ?? letter;
  if (specs[name]?.type === "switch" && /^[a-z]/i.test(rest))
    return [`--${name}`, ...spelledOut(`-${rest}`, specs)];
  return [`--${name}${rest ? `=${rest}` : ""}`];
}

function wordsAndPaths({ takesPaths }: Command, parsed: Parsed): Omit<Arguments, "flags"> {
  const [before, after] = [parsed._.slice(1).map(String), (parsed["--"] ?? []).map(String)];
  return takesPaths ? { words: before, paths: after } : { words: [...before, ...after], paths: [] };
}

const givenFlags = ({ _, $0, "--": paths, ...flags }: Parsed): [string, unknown][] =>
  Object.entries(flags);

function flagValues(specs: Flags, parsed: Parsed): Arguments["flags"] {
  const values = givenFlags(parsed).map(([flag, value]) => [
    flag,
    specs[flag]?.type === "list" ? [value].flat() : value,
  ]);
  return Object.fromEntries(values) as Arguments["flags"];
}

/** yargs lets any flag be negated or repeated. */
function checkRepeats(specs: Flags, parsed: Parsed): true {
  for (const [flag, value] of givenFlags(parsed)) {
    const type = specs[flag]?.type;
    if (type !== "switch" && [value].flat().includes(false)) throw cannotNegate(flag);
    if (type === "text" && Array.isArray(value)) {
      // Keeping only the last would drop words that the user meant to save.
      throw new UsageError(`the option '--${flag}' was given more than once`, {
        hint: "give it once",
      });
    }
  }
  return true;
}

const cannotNegate = (flag: string): UsageError =>
  new UsageError(`unknown option '--no-${flag}'`, { hint: `leave out '--${flag}' instead` });

// yargs has refused the line by now. These two word the refusal as git would, with a remedy.

function unknownFlag(specs: Flags, parsed: Parsed, seeHelp: string): UsageError | undefined {
  const [flag] = givenFlags(parsed).find(([key]) => !Object.hasOwn(specs, key)) ?? [];
  if (flag === undefined) return undefined;
  const meant = closestWord(flag, flag.length > 2 ? Object.keys(specs) : []);
  return new UsageError(`unknown option '${flag.length > 1 ? "--" : "-"}${flag}'`, {
    hint: meant ? `did you mean '--${meant}'?` : seeHelp,
  });
}

function wrongChoice(specs: Flags, parsed: Parsed): UsageError | undefined {
  for (const [flag, { choices }] of Object.entries(specs)) {
    const values = [parsed[flag] ?? []].flat() as (string | false)[];
    const wrong = choices && values.find((value) => value === false || !choices.includes(value));
    if (wrong === false) return cannotNegate(flag);
    if (wrong === undefined) continue;
    return new UsageError(`'${wrong}' is not a value of '--${flag}'`, {
      hint: `use one of: ${choices?.join(", ")}`,
    });
  }
  return undefined;
}
