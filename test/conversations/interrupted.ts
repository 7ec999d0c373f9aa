import { sha256 } from "../support/stored.js";
import { checkpointDocument, conversationDocument, INDEX, MARKER, NAME } from "./support.js";
import type { Project } from "./support.js";

export const TOKEN = "a".repeat(32);
export const STAGING = ".scratch/_conversations/.staging";
export const MANIFEST = `${STAGING}/${TOKEN}/manifest.json`;
export const CHECKPOINT = `_conversations/sessions/${NAME}`;

const index = (note: string) => `---\nmanaged_by: conversation-continuity\n---\n${note}\n`;

/** What the format's own publisher leaves when it dies before removing its marker. Returns the old files. */
export function interrupt({ scratch, repo, wipe }: Project) {
  wipe();
  const previous = { "CONVERSATIONS.md": index("old") };
  const candidate = {
    [CHECKPOINT]: checkpointDocument(repo.root),
    "parser/CONVERSATION.md": conversationDocument("parser", "Lex", NAME),
    "CONVERSATIONS.md": index("new"),
  };
  const put = (folder: string, files: Record<string, string>) => {
    for (const [path, text] of Object.entries(files)) scratch.write(`${folder}/${path}`, text);
    return Object.fromEntries(Object.entries(files).map(([path, text]) => [path, sha256(text)]));
  };
  const header = { managed_by: "conversation-continuity", transaction_version: 1, token: TOKEN };
  const manifest = {
    ...header,
    new_checkpoint: CHECKPOINT,
    existing: put(`${STAGING}/${TOKEN}/previous`, previous),
    absent: [CHECKPOINT, "parser/CONVERSATION.md"],
    candidate: put(`${STAGING}/${TOKEN}/candidate`, candidate),
    created_directories: ["_conversations/sessions", "parser"],
  };
  put(".scratch", candidate);
  scratch.write(MANIFEST, JSON.stringify(manifest));
  scratch.write(MARKER, JSON.stringify({ ...header, manifest: MANIFEST.replace(".scratch/", "") }));
  return { [INDEX]: index("old") };
}
