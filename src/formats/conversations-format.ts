import { fromRoot } from "../git/paths.js";
import { IN_FRONT_MATTER, isIntact } from "../support/seal.js";
import type { Format } from "./format.js";

const FILE = /^(?:CONVERSATIONS\.md$|_conversations\/|[^/]+\/CONVERSATION\.md$)/;
const WORKING = /(?:^|\/)_conversations\/(?:\.write-lock|\.staging\/|RECOVERY_REQUIRED\.json$)/;

export const conversations = {
  name: "conversations",
  flags: {},
  settings: [
    ["checkpoint.conversationRoot", "the folder for `render conversations`; .scratch by default"],
  ],
  owns(repo) {
    const root = `${fromRoot(repo, repo.config.text("checkpoint.conversationRoot") || ".scratch")}/`;
    return (path) => path.startsWith(root) && FILE.test(path.slice(root.length));
  },
  isWorkingFile: (path) => WORKING.test(path),
  async userText(bytes, path) {
    const { INDEX_FILE, normalText } = await import("./conversations/tree.js");
    const text = normalText(bytes);
    if (!path.endsWith(`/${INDEX_FILE}`)) return isIntact(IN_FRONT_MATTER, text) ? "" : text;
    const { emptyIndex, parseRow } = await import("./conversations/index-file.js");
    const frame = new Set(emptyIndex(true).text.split("\n"));
    return text
      .split("\n")
      .filter((line) => !frame.has(line) && !line.startsWith("updated_at:") && !parseRow(line))
      .join("\n");
  },
  async render(repo, options) {
    const { renderConversations } = await import("./conversations/render.js");
    const { path, files, removed, text } = await renderConversations(repo, options);
    const content = text === undefined ? undefined : Buffer.from(text);
    return { path, changed: files.length + removed.length > 0, files, removed, content };
  },
  report: ({ path, changed, files = [], removed = [] }, show) =>
    changed
      ? [...files.map((file) => `Wrote ${show(file)}`), ...removed.map((file) => `Removed ${show(file)}`)]
      : [`Nothing new for ${show(path)}`],
} as const satisfies Format;
