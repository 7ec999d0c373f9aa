import { spawn } from "node:child_process";
import { isatty } from "node:tty";
import type { Repository } from "../git/repository.js";
import { gitVariable } from "../git/setup.js";
import { UserError } from "../support/errors.js";
import { programPath } from "../support/programs.js";

/** Git's editor, as a shell command. */
export async function findEditor(repo: Repository): Promise<string> {
  const { GIT_EDITOR, VISUAL, EDITOR } = repo.env;
  const isChosen = GIT_EDITOR || VISUAL || EDITOR || repo.config.text("core.editor");
  // Without a terminal, the default editor would wait for ever.
  const editor = isChosen || isatty(0) ? await gitVariable(repo, "GIT_EDITOR") : "";
  if (editor !== "") return editor;
  throw new UserError("there is no editor to open", {
    hint: "set core.editor, or give the text with -m or -F",
  });
}

/** Opens a file and waits. As in git, Ctrl-C belongs to the editor. */
export async function edit(repo: Repository, editor: string, path: string): Promise<void> {
  const ignore = (): void => undefined;
  process.on("SIGINT", ignore).on("SIGQUIT", ignore);
  const child = spawn(programPath("sh", repo.env), ["-c", `${editor} "$@"`, editor, path], {
    env: repo.env,
    stdio: "inherit",
  });
  const status = await new Promise((resolve) => child.on("close", resolve).on("error", resolve));
  process.off("SIGINT", ignore).off("SIGQUIT", ignore);
  if (status === 0) return;
  throw new UserError(`the editor '${editor}' failed, so nothing was saved`, {
    hint: "check core.editor",
  });
}
