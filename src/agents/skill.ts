import { IN_FOOTER, isIntact, sealFooter } from "../support/seal.js";
import { SKILL_TEXT } from "./skill-text.js";

export const SKILL_NAME = "git-checkpoint";

export const skillFile = (): string => sealFooter(SKILL_TEXT);

/** Whether it is as some release of ours wrote it, so that it may be replaced or removed. */
export const isUneditedSkill = (file: string): boolean => isIntact(IN_FOOTER, file);
