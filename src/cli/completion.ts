import { flagsOf, type Commands, type Described } from "./command.js";
import type { Context } from "./context.js";
import { offersFrom, sourceForFlag, sourceForWord, type Source } from "./offers.js";
import { createProgram, declareFlags } from "./program.js";

/**
 * What may stand in place of the last of the words that follow `git checkpoint`. The shell keeps
 * those that start with that word, and offers files when there are none.
 */
export async function completionsOf(
  context: Context,
  words: readonly string[],
  commands: Commands,
): Promise<readonly Described[]> {
  const [first = "", current = "", previous] = [words[0], words.at(-1), words.at(-2)];
  const program = createProgram();
  const plain = (names: readonly string[]): Described[] => names.map((name) => [name, ""]);
  const from = async (source: Source | undefined): Promise<Described[]> =>
    source ? offersFrom(source, await context.repo()) : [];
  if (words.length === 1 && !first.startsWith("-")) {
    for (const [name, { summary }] of commands) program.command(name, summary);
    const summaries = new Map(commands.map(([name, { summary }]) => [name, summary]));
    return (await program.getCompletion([""])).map((name) => [name, summaries.get(name) ?? ""]);
  }
  const [, command] =
    commands.find(([name]) => name === (first.startsWith("-") ? "save" : first)) ?? [];
  if (!command) return [];
  declareFlags(program, command);
  const flags = flagsOf(command);
  const joined = /^--[\w-]+(?==)/.exec(current)?.[0];
  const [name = "", flag] =
    Object.entries(flags).find(
      ([name, { short }]) =>
        (joined ?? previous) === `--${name}` || (short && previous === `-${short}`),
    ) ?? [];
  // yargs is not shown the earlier words, or it would leave out a flag that may be repeated.
  if (flag && flag.type !== "switch") {
    return flag.choices
      ? plain(await program.getCompletion([`--${name}`, ""]))
      : from(sourceForFlag(name, flag.value));
  }
  if (current.startsWith("-")) {
    const names = await program.getCompletion(["--"]);
    return names.map((long) => [long, flags[long.slice(2)]?.help ?? ""]);
  }
  // Only the first word that is neither a flag nor its value is known to us.
  const earlier = words.slice(1, -1);
  const isValue = (at: number): boolean =>
    Object.entries(flags).some(
      ([name, { type, short }]) =>
        type !== "switch" && [`--${name}`, `-${short}`].includes(earlier[at - 1] ?? ""),
    );
  if (earlier.some((word, at) => word === "--" || !(word.startsWith("-") || isValue(at))))
    return [];
  return command.subcommands ? plain(command.subcommands) : from(sourceForWord(command));
}

// yargs's own scripts complete a program of one word. Git's completions call these functions.

const bash = (): string => `# Completion for git checkpoint. It needs git's own completion.
_git_checkpoint() {
\tlocal at=$((\${__git_cmd_idx:-1} + 1)) typed=() offered
\tfor (( ; at < cword; at++)); do typed+=("--word=\${words[at]}"); done
\toffered=$(git checkpoint completion "\${typed[@]}" "--word=$cur" 2>/dev/null)
\t[ -z "$offered" ] || __gitcomp "$offered" "" "\${cur#--*=}"
}`;

const zsh = (): string => `# Completion for git checkpoint.
_git-checkpoint() {
\tlocal -a offered
\toffered=(\${(f)"$(git checkpoint completion --describe --word=\${^words[2,CURRENT-1]} "--word=$PREFIX" 2>/dev/null)"})
\toffered=(\${offered/$'\\t'/:})
\tcompset -P '--*='
\tif (( $#offered )); then _describe checkpoint offered; else _files; fi
}`;

/** Fish hands `git checkpoint` to the completions of `git-checkpoint`. */
function fish(commands: Commands): string {
  const quote = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;
  const asking = (...words: string[]): string =>
    `(git checkpoint completion --describe ${[...words, ""].map((word) => `--word=${word}`).join(" ")} 2>/dev/null)`;
  const complete = "complete -c git-checkpoint -n";
  const lines = commands.flatMap(([name, command]) => {
    const seen = `__fish_seen_subcommand_from ${name}`;
    const when = quote(name === "save" ? `__fish_use_subcommand; or ${seen}` : seen);
    const first = command.subcommands?.join(" ") ?? (sourceForWord(command) && asking(name));
    const shown = Object.entries(flagsOf(command)).filter(([, { hidden }]) => !hidden);
    const flags = shown.map(([flag, { type, short, choices, value, help }]) => {
      const offered =
        choices?.join(" ") ?? (sourceForFlag(flag, value) && asking(name, `--${flag}`));
      const takes = type === "switch" ? "" : offered ? ` -x -a ${quote(offered)}` : " -r";
      return `${complete} ${when} -l ${flag}${short ? ` -s ${short}` : ""}${takes} -d ${quote(help)}`;
    });
    return [
      `${complete} __fish_use_subcommand -f -a ${name} -d ${quote(command.summary)}`,
      ...(first ? [`${complete} ${when} -f -a ${quote(first)}`] : []),
      ...flags,
    ];
  });
  return lines.join("\n");
}

export const COMPLETIONS = { bash, zsh, fish };
