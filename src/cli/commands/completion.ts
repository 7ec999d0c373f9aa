import { UsageError } from "../../support/errors.js";
import { defineCommand } from "../command.js";
import { COMPLETIONS } from "../completion.js";
import { loadAllCommands } from "../registry.js";

const SHELLS = Object.keys(COMPLETIONS);

export default defineCommand({
  summary: "print a shell completion script",
  usage: [`[${SHELLS.join("|")}]`],
  description: `Prints the script for a shell, bash by default. It extends the shell's completion for
    git, which must be installed.`,
  flags: {},
  words: [0, 1],
  subcommands: SHELLS,
  examples: [
    [
      "completion bash > ~/.local/share/bash-completion/completions/git-checkpoint",
      "Install for bash",
    ],
    ["completion zsh >> ~/.zshrc", "Install for zsh"],
    ["completion fish > ~/.config/fish/completions/git-checkpoint.fish", "Install for fish"],
  ],
  async run({ out }, { flags, words: [shell = "bash"] }) {
    if (!SHELLS.includes(shell)) {
      throw new UsageError(`there is no completion for '${shell}'`, {
        hint: `use one of: ${SHELLS.join(", ")}`,
      });
    }
    const script = COMPLETIONS[shell as keyof typeof COMPLETIONS](await loadAllCommands());
    if (flags.json) out.json({ shell, script });
    else out.line(script);
  },
});
