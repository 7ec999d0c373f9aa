import type { Format } from "../format.js";
import { ROOT_SETTING, rootPrefix } from "./paths.js";

const OWN_PATH = /^(?:CONVERSATIONS\.md$|_conversations\/|[^/]+\/CONVERSATION\.md$)/;
const WORKING_PATH =
  /(?:^|\/)_conversations\/(?:\.write-lock|\.staging\/|RECOVERY_REQUIRED\.json$)/;

/** The files under `.scratch`, in the conversation-continuity format. */
export const conversations = {
  name: "conversations",
  flags: {},
  settings: [[ROOT_SETTING, "the folder for `render conversations`; .scratch by default"]],
  owns(repo) {
    const root = rootPrefix(repo);
    return (path) => path.startsWith(root) && OWN_PATH.test(path.slice(root.length));
  },
  isWorkingFile: (path) => WORKING_PATH.test(path),
  userText: async (bytes, path) => (await import("./user-text.js")).userText(bytes, path),
  render: async (repo, options) => (await import("./render.js")).renderConversations(repo, options),
  report({ path, changed, files = [], removed = [] }, show) {
    if (!changed) return [`Nothing new for ${show(path)}`];
    return [
      ...files.map((file) => `Wrote ${show(file)}`),
      ...removed.map((file) => `Removed ${show(file)}`),
    ];
  },
} as const satisfies Format;
