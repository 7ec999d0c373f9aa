import { keepUpInstall } from "../actions/hooks/upkeep.js";
import {
  cannot,
  errorCode,
  EXIT,
  NegativeAnswer,
  UsageError,
  UserError,
} from "../support/errors.js";
import { closestWord } from "../support/suggest.js";
import type { Command } from "./command.js";
import { Context, diagnostic } from "./context.js";
import { ClosedPipe } from "./output.js";
import { COMMAND_NAMES, loadAllCommands, loadCommand } from "./registry.js";

// After these commands the install is not checked: they do that themselves, or no person reads them.
const NO_UPKEEP = ["init", "uninstall", "doctor", "hook", "mcp", "completion", "gc"];

export async function main(argv: readonly string[]): Promise<number> {
  const context = new Context();
  try {
    try {
      return (await dispatch(context, argv)) ?? EXIT.ok;
    } finally {
      await context.finish();
    }
  } catch (error) {
    return report(context, error);
  }
}

async function dispatch(context: Context, argv: readonly string[]): Promise<number | void> {
  const [first = "-", ...rest] = argv;
  if (first === "--version" || first === "version") {
    return context.out.line(`git-checkpoint ${PACKAGE_VERSION}`);
  }
  if (["help", "-h", "--help"].includes(first)) return showHelp(context, rest[0]);
  const [name, args] = first.startsWith("-") ? ["save", argv] : [first, rest];
  context.lookAhead();
  const command = await findCommand(name);
  let status: number | void;
  try {
    const parsed =
      command.quickParse?.(args) ??
      (await import("./parse.js")).parseArguments(name, command, args);
    if (!parsed) return await showHelp(context, name);
    context.colour = parsed.flags.color as boolean | undefined;
    status = await command.run(context, parsed, loadAllCommands);
  } catch (error) {
    status = await command.onError?.(context, error, args);
    if (status === undefined) throw error;
  }
  if (!NO_UPKEEP.includes(name)) await checkInstall(context);
  return status;
}

async function checkInstall(context: Context): Promise<void> {
  const repo = await context.repo().catch(() => undefined);
  if (!repo) return;
  // A pager would draw over the warning.
  await context.finish();
  await keepUpInstall(repo, PACKAGE_VERSION, context.err.onScreen ? "terminal" : "pipe");
}

async function findCommand(name: string): Promise<Command> {
  const command = await loadCommand(name);
  if (command) return command;
  const meant = name === "list" ? "log" : closestWord(name, COMMAND_NAMES);
  throw new UsageError(`'${name}' is not a git checkpoint command`, {
    hint: meant ? `did you mean '${meant}'?` : "pass a title with -m, or see 'git checkpoint -h'",
  });
}

async function showHelp(context: Context, name: string | undefined): Promise<void> {
  const { commandHelp, overview } = await import("./help.js");
  const text = await (name === undefined
    ? overview(await loadAllCommands())
    : commandHelp(name, await findCommand(name)));
  // Help is wanted most when the repository cannot be opened.
  await context.page().catch(() => undefined);
  context.out.line(text);
}

async function report({ err, env }: Context, error: unknown): Promise<number> {
  if (error instanceof ClosedPipe) return EXIT.closedPipe;
  if (env.GIT_CHECKPOINT_TRACE && error instanceof Error) err.line(error.stack ?? "");
  const explained = explain(error);
  const { message, exitCode } = explained;
  const hint = (await import("./sandbox.js")).withSandboxAdvice(explained, env);
  const label = error instanceof UsageError || error instanceof NegativeAnswer ? "error" : "fatal";
  err.line(diagnostic(label, message, hint));
  return exitCode;
}

function explain(error: unknown): UserError {
  if (error instanceof UserError) return error;
  const { syscall, path } = error as NodeJS.ErrnoException;
  if (errorCode(error) && syscall) return cannot(path ? `${syscall} '${path}'` : syscall, error);
  const message = error instanceof Error ? error.message : String(error);
  return new UserError(`unexpected failure: ${message}`, {
    hint: "set GIT_CHECKPOINT_TRACE=1 to see where, and please report it",
  });
}
