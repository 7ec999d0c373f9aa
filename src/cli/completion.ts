import { COMMON_FLAGS, type Command, type Flags } from "./command.js";

type Commands = readonly (readonly [name: string, command: Command])[];

const flagsOf = (command: Command): Flags => ({ ...command.flags, ...COMMON_FLAGS });
const takesId = ({ usage }: Command): boolean => /^\[?(<conversation>\|)?<id>/.test(usage[0] ?? "");

const RECENT_IDS = "git checkpoint log -n 30 2>/dev/null | cut -c1-16";

/** Git's own completion for bash calls a function of this name. */
function bash(commands: Commands): string {
  const cases = commands.map(([name, command]) => {
    const flags = Object.entries(flagsOf(command));
    const choices = flags.flatMap(([flag, spec]) =>
      spec.choices ? `\t\t[ "$prev" = --${flag} ] && choices="${spec.choices.join(" ")}"\n` : [],
    );
    const valued = flags.flatMap(([flag, { type, short }]) =>
      type === "switch" ? [] : [`--${flag}`, ...(short ? [`-${short}`] : [])],
    );
    const ids = takesId(command) ? "ids" : "";
    return `\t${name})
\t\tflags="${flags.map(([flag]) => `--${flag}`).join(" ")}"
\t\tvalued="${valued.join(" ")}"
\t\tfirst="${command.subcommands?.join(" ") ?? ids}"
${choices.join("")}\t\t;;`;
  });
  return `# Completion for git checkpoint. It needs git's own completion.
_git_checkpoint() {
\tlocal at=$((\${__git_cmd_idx:-1} + 1)) flags= valued= first= choices=
\tlocal command="\${words[at]}"
\tif [ "$cword" -eq "$at" ] && [ "\${cur#-}" = "$cur" ]; then
\t\t__gitcomp "${commands.map(([name]) => name).join(" ")}"
\t\treturn
\tfi
\t[ "\${command#-}" = "$command" ] || command=save
\tcase "$command" in
${cases.join("\n")}
\tesac
\tif [ -n "$choices" ]; then
\t\t__gitcomp "$choices"
\t\treturn
\tfi
\tcase " $valued " in *" $prev "*) return ;; esac
\tif [ "\${cur#-}" != "$cur" ]; then
\t\t__gitcomp "$flags"
\telif [ "$cword" -eq $((at + 1)) ] && [ -n "$first" ]; then
\t\t[ "$first" = ids ] && first=$(${RECENT_IDS})
\t\t__gitcomp "$first"
\tfi
}`;
}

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

/** Zsh's own completion for git calls a function of this name. */
function zsh(commands: Commands): string {
  const cases = commands.map(([name, command]) => {
    const flags = Object.keys(flagsOf(command)).map((flag) => `--${flag}`);
    return `\t${name}) flags=(${flags.join(" ")}); first=(${command.subcommands?.join(" ") ?? ""}) ;;`;
  });
  return `# Completion for git checkpoint.
_git-checkpoint() {
\tlocal -a flags first
\tif (( CURRENT == 2 )) && [[ $PREFIX != -* ]]; then
\t\tcompadd -- ${commands.map(([name]) => name).join(" ")}
\t\treturn
\tfi
\tcase \${\${words[2]:#-*}:-save} in
${cases.join("\n")}
\tesac
\tif [[ $PREFIX == -* ]]; then compadd -a flags
\telif (( CURRENT == 3 && $#first )); then compadd -a first
\telse _files
\tfi
}`;
}

export const COMPLETIONS = { bash, zsh, fish };
