import { UsageError } from "../../support/errors.js";
import { oneLine, truncate } from "../../support/text.js";
import { defineCommand } from "../command.js";
import { COMPLETIONS, completionsOf } from "../completion.js";

const SHELLS = Object.keys(COMPLETIONS);

export default defineCommand({
  summary: "print a shell completion script",
  usage: [`[${SHELLS.join("|")}]`],
  description: `Prints the script for a shell, bash by default. It extends the shell's completion for
    git, which must be installed. It offers commands and options, and also ids, handles, next steps, branches and conversations. The bash and zsh scripts ask the command on each Tab, so they stay
    right after an upgrade.`,
  flags: {
    word: {
      type: "list",
      value: "<word>",
      hidden: true,
      help: "for the scripts: list what completes the last of these words",
    },
    describe: { type: "switch", hidden: true, help: "for the scripts: say what each offer is" },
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
      if (flags.json) return out.json({ offered: offered.map(([word]) => word) });
      for (const [word, meaning] of offered) {
        out.line(word, flags.describe && meaning ? `\t${truncate(oneLine(meaning), 70)}` : "");
      }
      return;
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
