import { listCheckpoints } from "../log/read.js";
import { collect } from "../support/lists.js";
import { flagsOf, type Command, type Commands } from "./command.js";
import type { Context } from "./context.js";
import { createProgram, declareFlags } from "./program.js";

const takesId = ({ usage }: Command): boolean => /^\[?(<conversation>\|)?<id>/.test(usage[0] ?? "");

const RECENT_ID_COUNT = 30;
const RECENT_IDS = `git checkpoint log -n ${RECENT_ID_COUNT} 2>/dev/null | cut -c1-16`;

/**
 * What may stand in place of the last of the words that follow `git checkpoint`. The shell keeps
 * those that start with that word, and offers files when there are none.
 */
export async function completionsOf(
  context: Context,
  words: readonly string[],
  commands: Commands,
): Promise<readonly string[]> {
  const [first = "", current = "", previous] = [words[0], words.at(-1), words.at(-2)];
  const program = createProgram();
  if (words.length === 1 && !first.startsWith("-")) {
    for (const [name, { summary }] of commands) program.command(name, summary);
    return program.getCompletion([""]);
  }
  const [, command] =
    commands.find(([name]) => name === (first.startsWith("-") ? "save" : first)) ?? [];
  if (!command) return [];
  declareFlags(program, command);
  const [name, flag] =
    Object.entries(flagsOf(command)).find(
      ([name, { short }]) => previous === `--${name}` || (short && previous === `-${short}`),
    ) ?? [];
  // yargs is not shown the earlier words, or it would leave out a flag that may be repeated.
  if (flag && flag.type !== "switch")
    return flag.choices ? program.getCompletion([`--${name}`, ""]) : [];
  if (current.startsWith("-")) return program.getCompletion(["--"]);
  if (words.length > 2) return [];
  if (command.subcommands || !takesId(command)) return command.subcommands ?? [];
  const recent = await collect(listCheckpoints(await context.repo(), { limit: RECENT_ID_COUNT }));
  return recent.map(({ id }) => id);
}

// yargs's own scripts complete a program of one word. Git's completions call these functions.

const bash = (): string => `# Completion for git checkpoint. It needs git's own completion.
_git_checkpoint() {
\tlocal at=$((\${__git_cmd_idx:-1} + 1)) typed=() offered
\tfor (( ; at < cword; at++)); do typed+=("--word=\${words[at]}"); done
\toffered=$(git checkpoint completion "\${typed[@]}" "--word=$cur" 2>/dev/null)
\t[ -z "$offered" ] || __gitcomp "$offered"
}`;

const zsh = (): string => `# Completion for git checkpoint.
_git-checkpoint() {
\tlocal -a offered
\toffered=($(git checkpoint completion --word=\${^words[2,CURRENT-1]} "--word=$PREFIX" 2>/dev/null))
\tif (( $#offered )); then compadd -a offered; else _files; fi
}`;

/** Fish hands `git checkpoint` to the completions of `git-checkpoint`. */
function fish(commands: Commands): string {
  const quote = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;
  const complete = "complete -c git-checkpoint -n";
  const lines = commands.flatMap(([name, command]) => {
    const seen = `__fish_seen_subcommand_from ${name}`;
    const when = quote(name === "save" ? `__fish_use_subcommand; or ${seen}` : seen);
    const first = command.subcommands?.join(" ") ?? (takesId(command) ? `(${RECENT_IDS})` : "");
    const flags = Object.entries(flagsOf(command)).map(([flag, { type, short, choices, help }]) => {
      const value = choices ? ` -x -a ${quote(choices.join(" "))}` : type === "switch" ? "" : " -r";
      return `${complete} ${when} -l ${flag}${short ? ` -s ${short}` : ""}${value} -d ${quote(help)}`;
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
