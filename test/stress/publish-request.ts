const BOUNDARY = "0123456789abcdef";
const TIME = "2026-06-09T22:47:00+00:00";

const frontMatter = (lines: string[]) =>
  [
    "---",
    "managed_by: conversation-continuity",
    "conversation_version: 1",
    ...lines,
    "---",
    "",
  ].join("\n");
const sections = (names: string, texts: Record<string, string>) =>
  names
    .split(", ")
    .map((name) => `\n## ${name}\n\n${texts[name] ?? "None known."}\n`)
    .join("");

/** A valid publisher-v1 request for the conversation `stress`. */
export function publishRequest(project: string, headers: string[], title: string) {
  const checkpoint =
    frontMatter([
      `created_at: ${TIME}`,
      "agent: other",
      `project_root: ${project}`,
      "reason: manual",
      "coverage: partial",
      "conversations:\n  - stress",
    ]) +
    `\n# Session checkpoint: ${title}\n` +
    sections(
      "Resume, User direction, What happened, Decisions, Changes and side effects, Verification, Open loops, State snapshot, Coverage gaps",
      {},
    );
  const conversation =
    frontMatter([
      "conversation: stress",
      "status: ready",
      "mode: standalone",
      `updated_at: ${TIME}`,
      "latest_checkpoint: ../_conversations/sessions/@CHECKPOINT@",
    ]) +
    `\n# Conversation: ${title}\n` +
    sections(
      "Resume, Intent, Current state, Decisions, Changes, Evidence, Open questions and risks, Artifacts, History",
      {
        Resume: "Ready for agent: run it again.",
        "Current state": "- [ready] rerun: run it again.",
      },
    );
  return [
    "conversation_continuity_request: 1",
    `boundary: ${BOUNDARY}`,
    "checkpoint_name: 2026-06-09T224700+0000-other.md",
    ...headers,
    "",
    `--${BOUNDARY} checkpoint--`,
    `${checkpoint}--${BOUNDARY} conversation stress--`,
    `${conversation}--${BOUNDARY} end--\n`,
  ].join("\n");
}
