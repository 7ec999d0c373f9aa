import { isatty } from "node:tty";
import { keepUpInstall } from "../../actions/hooks/upkeep.js";
import { GIT_HOOKS, hooksAreOff, OFF_SWITCH } from "../../actions/setup/events.js";
import { AGENT_EVENTS } from "../../agents/events.js";
import { noteHookFinished, recordHookFailure } from "../../stores/hook-failures.js";
import { errorText, EXIT, UsageError } from "../../support/errors.js";
import { silentReporter } from "../../support/reporter.js";
import { AGENT_HOOK_SETTINGS, runAgentHook } from "../agent-hook.js";
import { defineCommand } from "../command.js";
import { diagnostic, type Context } from "../context.js";

const EVENTS = [...GIT_HOOKS, ...AGENT_EVENTS];
const MAX_INPUT_BYTES = 256 * 2 ** 20;

export default defineCommand({
  summary: "what git's and agents' hooks run",
  usage: [
    `${GIT_HOOKS.join("|")} [<git's arguments>]`,
    `${AGENT_EVENTS.join("|")} [--agent <name>] [--global]`,
  ],
  description: `\`init\` installs hooks that run this, with the hook's own input on standard input. It
    exits with 0 whatever goes wrong, and keeps the failure for \`doctor\`. The one exception is
    \`pre-push\`, which exits with 1 for a push that would publish the private log or its notes.`,
  flags: {
    agent: { type: "text", value: "<name>", help: "the coding agent that is calling" },
    global: { type: "switch", help: "do nothing in a repository where init has not run" },
  },
  words: [1, Infinity],
  subcommands: EVENTS,
  examples: [["hook post-commit", "Record the latest commit, from a hook manager of your own"]],
  settings: AGENT_HOOK_SETTINGS,
  environment: [
    [OFF_SWITCH, "0 turns off every hook, git's and agents' alike"],
    [
      "GIT_CHECKPOINT_HOOK_WAIT",
      "seconds that git waits for a hook; 3, or 20 when sharing on push",
    ],
  ],
  // Git or an agent waits for every hook, so the lines that `init` installs do not load yargs.
  quickParse(argv) {
    const global = argv.length === 4 && argv[3] === "--global";
    const hasAgent = (argv.length === 3 || global) && argv[1] === "--agent";
    const words = hasAgent ? argv.slice(0, 1) : [...argv];
    if (words.length === 0 || words.some((word) => word.startsWith("-"))) return undefined;
    return { flags: { agent: hasAgent ? argv[2] : undefined, global }, words, paths: [] };
  },
  async run(context, { flags, words: [event = "", argument = ""] }) {
    const agentEvent = AGENT_EVENTS.find((name) => name === event);
    if (hooksAreOff(context.env)) return agentEvent && context.out.json({});
    if (agentEvent) return runAgentHook(context, agentEvent, flags);
    if (!GIT_HOOKS.some((name) => name === event)) {
      throw new UsageError(`'${event}' is not a hook event`, {
        hint: `use one of: ${EVENTS.join(", ")}`,
      });
    }
    return runGitHook(context, event, argument);
  },
  async onError(context, error, argv) {
    const event = argv.find((word) => EVENTS.some((name) => name === word));
    const isGit = GIT_HOOKS.some((name) => name === event);
    if (error instanceof UsageError)
      context.err.line(diagnostic("error", error.message, error.hint));
    // An agent takes any other status for a verdict, and expects one JSON object.
    if (!isGit) context.out.json({});
    const repo = event && (await context.repo({ inHook: true }).catch(() => undefined));
    if (repo) recordHookFailure(repo, event, errorText(error));
    return EXIT.ok;
  },
});

async function runGitHook(context: Context, event: string, argument: string): Promise<number> {
  const hasInput = event !== "post-commit" && !isatty(0);
  const input = hasInput ? context.read("-", MAX_INPUT_BYTES).toString() : "";
  if (event === "pre-push") {
    const { privateRefIn, refusal } = await import("../../actions/setup/push-guard.js");
    const ref = privateRefIn(input);
    if (ref !== undefined) {
      context.err.line(refusal(ref).join("\n"));
      return EXIT.negative;
    }
  }
  // Sharing is asked for and takes the network's time anyway, so it sees the whole log and warns.
  const repo = await context.repo(
    event === "pre-push" ? {} : { inHook: true, reporter: silentReporter },
  );
  if (event === "post-commit") {
    await (await import("../../actions/hooks/post-commit.js")).afterCommit(repo);
    await keepUpInstall(repo, PACKAGE_VERSION, "nobody");
  } else if (event === "post-rewrite") {
    await (await import("../../actions/hooks/post-rewrite.js")).afterRewrite(repo, argument, input);
  } else if (repo.config.boolean("checkpoint.shareOnPush", false)) {
    await (await import("../../actions/share/auto-share.js")).shareOnPush(repo, argument);
  }
  noteHookFinished(repo, event);
  return EXIT.ok;
}
