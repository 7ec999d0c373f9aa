import * as fs from "node:fs";
import { sep } from "node:path";
import * as library from "../../src/index.js";
import type { ConversationUpdate, EntryInput } from "../../src/index.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";

export const NAME = "2026-07-21T143000-0700-claude.md";
export const TIME = "2026-07-21T14:30:00-07:00";
export const BOUNDARY = "0123456789abcdef";
export const INDEX = ".scratch/CONVERSATIONS.md";
export const SESSIONS = ".scratch/_conversations/sessions";
export const MARKER = ".scratch/_conversations/RECOVERY_REQUIRED.json";
export const LOCK = ".scratch/_conversations/.write-lock";

export const fileOf = (id: string) => `.scratch/${id}/CONVERSATION.md`;

const sections = (bodies: Record<string, string>) =>
  Object.entries(bodies)
    .map(([heading, body]) => `## ${heading}\n\n${body}\n`)
    .join("\n");

/** A checkpoint as an agent would write it by hand. */
export function checkpointDocument(project: string, ids = ["parser"], title = "Parser split") {
  return `---
managed_by: conversation-continuity
conversation_version: 1
created_at: ${TIME}
agent: claude
project_root: ${project}
reason: manual
coverage: full-visible-context
conversations:
${ids.map((id) => `  - ${id}`).join("\n")}
---

# Session checkpoint: ${title}

${sections({
  Resume: "The lexer is next.",
  "User direction": "Split the parser.",
  "What happened": "The grammar moved.",
  Decisions: "- Keep one module.",
  "Changes and side effects": "One file is dirty.",
  Verification: "None known.",
  "Open loops": "None known.",
  "State snapshot": "On main.",
  "Coverage gaps": "None known.",
})}`;
}

export function conversationDocument(
  id = "parser",
  step = "Port the lexer",
  name = "@CHECKPOINT@",
) {
  return `---
managed_by: conversation-continuity
conversation_version: 1
conversation: ${id}
status: ready
mode: standalone
updated_at: ${TIME}
latest_checkpoint: ../_conversations/sessions/${name}
---

# Conversation: Parser work

${sections({
  Resume: `Ready for agent: ${step}.`,
  Intent: "A smaller parser.",
  "Current state": `- [ready] ${step}: not begun.\n- [done] Grammar: moved.`,
  Decisions: "- Keep one module.",
  Changes: "One file is dirty.",
  Evidence: `- Claim: tests pass.\n  - Basis: verified-now.\n  - Source: npm test.\n  - Checked: ${TIME}.\n  - Result: exit 0.`,
  "Open questions and risks": "None known.",
  Artifacts: "- [Readme](../../README.md)",
  History: `- [Latest](../_conversations/sessions/${name})`,
})}`;
}

export function requestText(headers: string[], checkpoint: string, parts: Record<string, string>) {
  return [
    `conversation_continuity_request: 1\nboundary: ${BOUNDARY}\ncheckpoint_name: ${NAME}\n`,
    `${headers.join("\n")}\n\n--${BOUNDARY} checkpoint--\n${checkpoint}`,
    ...Object.entries(parts).map(([id, text]) => `--${BOUNDARY} conversation ${id}--\n${text}`),
    `--${BOUNDARY} end--\n`,
  ].join("");
}

/** A repository, driven through the library. */
export async function project(existing?: Scratch) {
  const scratch = existing ?? (await scratchRepo());
  const repo = await scratch.open();
  const request = async (parts = { parser: conversationDocument() } as Record<string, string>) => {
    const ids = Object.keys(parts);
    const { request_headers } = await library.snapshotConversations(repo, ids);
    return requestText(request_headers as string[], checkpointDocument(repo.root, ids), parts);
  };
  return {
    scratch,
    repo,
    request,
    say: (update: Partial<ConversationUpdate>, input: EntryInput = {}) =>
      library.save(repo, {
        title: "Worked",
        ...input,
        conversations: [{ id: "parser", ...update }],
      }),
    read: async (id = "parser") => (await library.readConversation(repo, id))!,
    render: (options = {}) => library.render(repo, "conversations", options),
    validate: (options = {}) => library.validateConversations(repo, options),
    publish: async (text?: string, options = {}) =>
      library.publishConversations(repo, Buffer.from(text ?? (await request())), options),
    recover: () => library.recoverConversations(repo, { waitSeconds: 0 }),
    forget: (id: string) => library.forgetCheckpoint(repo, id),
    importFiles: async () =>
      (await library.importPaths(repo, [".scratch"])).sources.flatMap(({ taken }) => taken),
    edit: (path: string, from: string | RegExp, to: string) => {
      const text = scratch.read(path);
      if (text.replace(from, to) === text) throw new Error(`${path} lacks ${from}`);
      scratch.write(path, text.replace(from, to));
    },
    /** The conversations that have a row in the index. */
    indexed: () =>
      scratch.exists(INDEX)
        ? Array.from(scratch.read(INDEX).matchAll(/^\| \[(.+?)\]/gm), ([, id]) => id)
        : [],
    wipe: () => fs.rmSync(scratch.path(".scratch"), { recursive: true, force: true }),
    /** The text of each file under .scratch, or of the documents alone. */
    files: ({ hidden = true } = {}) => {
      const root = scratch.path(".scratch");
      const names = fs.existsSync(root)
        ? (fs.readdirSync(root, { recursive: true }) as string[])
        : [];
      const paths = names.map((name) => `.scratch/${name.replaceAll(sep, "/")}`).sort();
      return Object.fromEntries(
        paths
          .filter((path) => fs.lstatSync(scratch.path(path)).isFile())
          .filter((path) => hidden || !path.includes("/."))
          .map((path) => [path, scratch.read(path)]),
      );
    },
  };
}

export type Project = Awaited<ReturnType<typeof project>>;
