import type { Agent } from "../agent.js";
import { COMMON_REPLIES, firstText } from "../protocol.js";
import { setUp } from "./set-up.js";

export const codex: Agent<"codex"> = {
  name: "codex",
  title: "Codex",
  env: { sessionId: "CODEX_THREAD_ID" },
  setUp,
  detect(raw) {
    const [path = "", model] = [firstText(raw.transcript_path), firstText(raw.model)];
    const isRollout = /(^|[\\/])rollout-[^\\/]*$/.test(path.slice(-200));
    // Codex names its model in every payload, and Claude Code at most at the start.
    const isOtherModel = model !== undefined && !/claude|opus|sonnet|haiku/i.test(model);
    const fits = isRollout || isOtherModel || raw.transcript_path === null || "turn_id" in raw;
    return fits ? "possible" : undefined;
  },
  // Inside a string the quotes would be escaped, so no message can hold this.
  subagent: { header: /"source": ?\{ ?"subagent"/ },
  replies: COMMON_REPLIES,
  // Its cap is about 2,500 tokens, at four bytes each.
  maxBriefBytes: 8000,
  finder: () => import("./find.js"),
  reader: () => import("./reader.js"),
};
