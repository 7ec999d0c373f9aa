import { UsageError } from "../../support/errors.js";
import { defineCommand } from "../command.js";
import { COMPLETIONS, completionsOf } from "../completion.js";

const SHELLS = Object.keys(COMPLETIONS);

export default defineCommand({
  summary: "print a shell completion script",
  usage: [`[${SHELLS.join("|")}]`],
  description: `Prints the script for a shell, bash by default. It extends the shell's completion for
    git, which must be installed. The bash and zsh scripts ask the command on each Tab, so they stay
    right after an upgrade.`,
  flags: {
    word: {
      type: "list",
      value: "<word>",
      help: "for the scripts: list what completes the last of these words",
    },
  },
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
  async run(context, { flags, words: [shell = "bash"] }, loadAllCommands) {
    const { out } = context;
    if (flags.word) {
      const offered = await completionsOf(context, flags.word, await loadAllCommands());
      return flags.json ? out.json({ offered }) : offered.forEach((word) => out.line(word));
    }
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
