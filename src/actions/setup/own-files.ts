import type { OwnFile, SetUp } from "../../agents/set-up.js";
import { SKILL_NAME, SKILL_TEXT } from "../../agents/skill.js";
import { IN_FOOTER, isIntact, sealFooter } from "../../support/seal.js";
import { decodeText } from "../../support/text.js";
import { planEdit, readAt, type Site } from "./agent-site.js";
import type { Plan } from "./plan.js";

/** The skill is Markdown, whose comments are the seal's default. */
type WholeFile = Omit<OwnFile, "comment"> & Partial<Pick<OwnFile, "comment">>;

export const skillFolder = ({ skills }: SetUp): string => `${skills}/${SKILL_NAME}`;

/** The files of a set-up that are wholly ours, but for its plug-in. */
export function ownFiles(setUp: SetUp): WholeFile[] {
  const path = `${skillFolder(setUp)}/SKILL.md`;
  return [...(setUp.files ?? []), { path, what: "the skill", text: () => SKILL_TEXT }];
}

/** Writes a file, or replaces it when it is as some release of ours wrote it. */
export async function planOwnFile(plan: Plan, site: Site, file: WholeFile): Promise<void> {
  const { path, what } = file;
  const wanted = sealFooter(await file.text(), file.comment);
  const before = readAt(site, path);
  const existing = before && decodeText(before).replaceAll("\r\n", "\n");
  if (existing === wanted) return;
  if (existing === null || isIntact(IN_FOOTER, existing)) {
    return planEdit(plan, site, { path, before, after: Buffer.from(wanted), what });
  }
  plan.tasks.push({ message: `${path} was edited and is kept; delete it to get the current one` });
}

export async function planOwnFileRemoval(plan: Plan, site: Site, file: WholeFile): Promise<void> {
  const { path, what } = file;
  const before = readAt(site, path);
  if (!before) return;
  if (isIntact(IN_FOOTER, decodeText(before))) {
    return planEdit(plan, site, { path, before, after: null, what });
  }
  plan.tasks.push({ message: `${path} was edited and is kept; delete it if you do not want it` });
}
