import { resume } from "../../actions/resume/resume.js";
import { currentAgent } from "../../agents/current.js";
import { defineCommand } from "../command.js";
import { parseCount } from "../counts.js";
import { styled } from "../output.js";

export default defineCommand({
  summary: "say where the work stands, and what has changed since",
  usage: ["[<conversation>|<id>] [--branch <name>] [--transcript <file>] [--budget <characters>]"],
  description: `Prints one brief, for a person or an agent: the request that a coding agent had in hand
    and what it had done, the next steps, what has changed in the
    repository since, open questions, the decisions and lessons still in force, and the last
    response. For lost work it prints the command that brings it back. It saves nothing.

    With no name it takes the latest checkpoint that says something for this worktree and branch,
    and says which. On a branch with none it says so, and where your latest work is. An agent gets its own session's.

    Each question and decision has a handle, which \`save --resolve\` and \`save --supersede\` take.`,
  flags: {
    branch: {
      type: "text",
      value: "<name>",
      help: "brief another branch, without checking it out",
    },
    transcript: {
      type: "text",
      value: "<file>",
      help: "take the request from this agent session, not this worktree's latest",
    },
    budget: {
      type: "text",
      value: "<characters>",
      help: "a hard cap, 8000 by default; the least useful items go first",
    },
  },
  words: [0, 1],
  examples: [
    ["resume", "Pick up where you left off"],
    ["resume release-hardening --budget 2000", "One conversation, briefly"],
  ],
  settings: [
    [
      "checkpoint.findTranscripts",
      "false stops resume from looking for agents' sessions by itself; true by default",
    ],
  ],
  async run(context, { flags, words: [name] }) {
    const { branch } = flags;
    const budget = parseCount("--budget", flags.budget);
    const transcript = flags.transcript === "auto" ? undefined : flags.transcript;
    const repo = await context.repo();
    const agentSessionId = currentAgent(repo)?.sessionId;
    const resumption = await resume(repo, { name, branch, budget, agentSessionId, transcript });
    if (flags.json) return context.out.json(resumption);
    await context.page();
    for (const line of resumption.brief.split("\n").slice(0, -1)) {
      context.out.wrapped(line.startsWith("#") ? styled("bold", line) : line);
    }
  },
});
