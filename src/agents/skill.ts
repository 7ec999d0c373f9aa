import { sha256 } from "../support/hash.js";
import { SKILL_TEXT } from "./skill-text.js";

export const SKILL_NAME = "git-checkpoint";

const seal = (text: string): string =>
  `${text}\n<!-- From git checkpoint init (${sha256(text).slice(0, 8)}). Edit it and it is yours to keep. -->\n`;

export const skillFile = (): string => seal(SKILL_TEXT);

/** Whether it is as some release of ours wrote it, so that it may be replaced or removed. */
export function isUneditedSkill(file: string): boolean {
  const text = file.replaceAll("\r\n", "\n");
  return text === seal(text.slice(0, text.lastIndexOf("\n<!-- ")));
}
