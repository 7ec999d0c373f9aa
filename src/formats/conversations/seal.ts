import { IN_FRONT_MATTER, isIntact } from "../../support/seal.js";

/** Only for worktree/rescue/hand-written.ts, until that asks the format for `userText`. */
export const sealIsIntact = ({ text }: { text: string }): boolean =>
  isIntact(IN_FRONT_MATTER, text);
