import { basename, resolve } from "node:path";
import { EXIT, UsageError } from "../../support/errors.js";
import { closestWord } from "../../support/suggest.js";
import { defineCommand, type Flags, type FlagValues } from "../command.js";
import type { Context } from "../context.js";

const FLAGS = {
  conversation: {
    type: "list",
    value: "<id>",
    help: "validate, snapshot: a conversation to cover",
  },
  session: {
    type: "text",
    value: "<file>",
    help: "validate: also check this checkpoint, and that its conversations point at it",
  },
  request: {
    type: "text",
    value: "<file|->",
    help: "publish: the request; standard input by default",
  },
  wait: {
    type: "text",
    value: "<seconds>",
    help: "snapshot, publish, recover: how long to wait for the lock; 30 by default",
  },
} as const satisfies Flags;

const FLAGS_OF: Record<string, (keyof typeof FLAGS)[]> = {
  list: [],
  validate: ["conversation", "session"],
  snapshot: ["conversation", "wait"],
  publish: ["request", "wait"],
  recover: ["wait"],
};

const PUBLISHER_COMMANDS = ["snapshot", "publish", "recover"];
const PUBLISHER_USAGE_STATUS = 2;

export default defineCommand({
  summary: "list, validate and publish named lines of work",
  usage: [
    "list",
    "validate [<project>] [--conversation <id>]... [--session <file>]",
    "snapshot <project> --conversation <id>...",
    "publish <project> [--request <file|->]",
    "recover [<project>]",
  ],
  description: `A conversation is a named line of work that spans sessions. \`save --conversation\`
    starts or continues one, and \`render conversations\` writes them all under .scratch.

    \`list\` shows each conversation's status and next step: first those that wait for you, then the
    ready ones. \`validate\` checks a .scratch folder, whoever wrote it, and exits 1 on an error.

    \`snapshot\`, \`publish\` and \`recover\` speak the publisher-v1 protocol. They always print
    JSON, and exit 0, 1 on a failure, or 2 on a usage error. \`recover\` also undoes a render that
    was killed.`,
  flags: FLAGS,
  words: [0, 2],
  subcommands: Object.keys(FLAGS_OF),
  examples: [
    ["conversation list", "See which conversations need you"],
    ["conversation validate", "Check the files under .scratch"],
    ["conversation publish . --request request.txt", "Publish documents that an agent wrote"],
  ],
  settings: [
    [
      "checkpoint.conversationRoot",
      "the folder of the conversation files, from the main checkout; .scratch by default",
    ],
  ],
  async run(context, { flags, words: [action = "list", project] }) {
    checkUsage(action, flags, project);
    if (action === "list")
      return (await import("../conversation-list.js")).printConversations(context, flags.json);
    if (action === "validate") return validate(context, flags, project);
    const { runPublisher } = await import("../conversation-publisher.js");
    return runPublisher(context, action, project, flags);
  },
  onError({ err }, error, argv) {
    const action = argv.find((word) => Object.hasOwn(FLAGS_OF, word)) ?? "";
    if (!(error instanceof UsageError) || !PUBLISHER_COMMANDS.includes(action)) return undefined;
    err.line(`error: ${[error.message, error.hint].filter(Boolean).join("; ")}`);
    return PUBLISHER_USAGE_STATUS;
  },
});

type Given = FlagValues<typeof FLAGS> & { json?: boolean };

function checkUsage(action: string, flags: Given, project: string | undefined): void {
  const hint = "see 'git checkpoint conversation -h'";
  const allowed = Object.hasOwn(FLAGS_OF, action) ? FLAGS_OF[action] : undefined;
  if (!allowed) {
    const meant = closestWord(action, Object.keys(FLAGS_OF));
    throw new UsageError(`'${action}' is not a conversation command`, {
      hint: meant ? `did you mean '${meant}'?` : hint,
    });
  }
  const stray = Object.keys(FLAGS).find(
    (flag) => flag in flags && !allowed.some((each) => each === flag),
  );
  if (stray) throw new UsageError(`'${action}' does not take '--${stray}'`, { hint });
  if (action === "list" && project !== undefined) {
    throw new UsageError(`unexpected argument '${project}'`, { hint });
  }
  if ((action === "snapshot" || action === "publish") && project === undefined) {
    throw new UsageError(`'${action}' needs the project's folder`, { hint });
  }
  if (action === "snapshot" && !flags.conversation) {
    throw new UsageError("'snapshot' needs --conversation <id>", { hint });
  }
}

async function validate(context: Context, flags: Given, project?: string): Promise<number> {
  const { validateConversations } = await import("../../formats/conversations/validate.js");
  const repo = await context.repo({ cwd: project });
  const isRoot = project !== undefined && basename(repo.layout.cwd) === ".scratch";
  const findings = await validateConversations(repo, {
    project: project && resolve(project, isRoot ? ".." : "."),
    conversations: flags.conversation,
    session: flags.session,
  });
  const valid = findings.every(({ level }) => level !== "error");
  if (flags.json) context.out.json({ valid, findings });
  else {
    for (const { level, path, message } of findings) {
      context.err.line(`${level.toUpperCase()} ${path}: ${message}`);
    }
    if (valid) context.out.line("The conversation files are valid.");
  }
  return valid ? EXIT.ok : EXIT.negative;
}
