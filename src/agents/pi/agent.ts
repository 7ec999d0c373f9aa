import { join } from "node:path";
import type { Agent } from "../agent.js";
import { COMMON_REPLIES } from "../protocol.js";
import { sharedSkills } from "../set-up.js";
import { agentFolder } from "./home.js";

export const pi: Agent<"pi"> = {
  name: "pi",
  title: "Pi",
  // Our extension sets the first.
  env: { sessionId: "PI_SESSION_ID", marker: "PI_CODING_AGENT" },
  setUp: (target) => ({
    plugin: {
      path: target.global
        ? join(agentFolder(target.env, target.home), "extensions", "git-checkpoint.js")
        : ".pi/extensions/git-checkpoint.js",
      what: "the extension for Pi",
      comment: "//",
      text: async () => (await import("./extension.js")).extensionText(target),
    },
    skills: sharedSkills(target),
    todo: target.global
      ? "restart Pi, or run /reload there"
      : "restart Pi at the top of this work tree; it reads extensions only where it starts",
  }),
  detect: (raw) => (raw.agent === "pi" ? "certain" : undefined),
  replies: { ...COMMON_REPLIES, brief: (additionalContext) => ({ additionalContext }) },
  finder: () => import("./find.js"),
  reader: () => import("./reader.js"),
};
