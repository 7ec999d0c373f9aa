import { fromRoot } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { heading, paragraph } from "../../markdown/nodes.js";
import { stringify } from "../../markdown/processor.js";
import { createRedactor } from "../../redaction/redactor.js";
import { NegativeAnswer } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import { oneLine, truncate } from "../../support/text.js";
import { localDate, localSeconds } from "../../support/time.js";
import { hasConflict, unresolved } from "../conflicts.js";
import type { Outcome, PathTest } from "../format.js";
import { writeHistory } from "../history.js";
import { isUnedited, markBlock, renderedRanges, type RenderedRange } from "../markers.js";
import { chosenPath, namesToRender, usualPath } from "../target.js";
import type { Edit, TextFile } from "../text-file.js";
import { updateFile } from "../update.js";
import { workMatcher } from "../work-state.js";
import { replaceableBlocks, sourcesOf } from "./blocks.js";
import type { SessionOptions, View } from "./format.js";
import { TakenHeadings } from "./headings.js";
import { quickStartSections, sessionSections } from "./sections.js";
import { readSession } from "./state.js";

const LAYOUTS = {
  session: {
    title: "Session Memory - Live Updates",
    shortTitle: "Session Memory",
    sections: sessionSections,
    decisions: 20,
  },
  "quick-start": {
    title: "Quick Start - Next Session",
    shortTitle: "Quick Start",
    sections: quickStartSections,
    decisions: 5,
  },
} as const;

/** Rewrites our block in SESSION_MEMORY.md or the quick start, and nothing else in the file. */
export async function renderSession(
  { name, file: declared }: View,
  repo: Repository,
  options: SessionOptions,
  isRendered: PathTest,
): Promise<Outcome> {
  const path = chosenPath(repo, declared, options) ?? usualPath(repo, declared);
  const { title, shortTitle, sections, decisions } = LAYOUTS[name];
  const maxDecisions =
    options.decisions ?? Math.floor(repo.config.number("checkpoint.sessionDecisions", decisions));
  return updateFile(repo, path, options, async (file, realPath) => {
    if (hasConflict(file.view)) {
      throw unresolved(fromRoot(repo, path), "take either side, then render again");
    }
    const blocks = renderedRanges(file.view).filter(({ kind }) => kind === name);
    const [range, ...others] = await replaceableBlocks(repo, realPath, blocks);
    const isIntact = (block: RenderedRange): boolean =>
      isUnedited(file.decode(block.start, block.end), block);
    const isEdited = !!range && !isIntact(range);
    const removals = others.filter(isIntact).map((block) => removalOf(file, block));
    if (isEdited && !options.force && !options.stdout) {
      const shown = fromRoot(repo, path);
      throw new NegativeAnswer(`${shown} was edited between its git-checkpoint markers`, {
        hint: "move your text below the closing marker, then replace the block with --force",
      });
    }
    const session = await readSession(repo, workMatcher(repo, realPath, isRendered));
    const replaced = [...(range?.closed ? [range] : []), ...others.filter(isIntact)];
    const staysBesideAnother = blocks.some((block) => block.closed && !replaced.includes(block));
    const label = staysBesideAnother ? ownName(repo) : "from checkpoints";
    const taken = new TakenHeadings(file, replaced, label);
    const shownTitle = taken.free(title, shortTitle);
    const body = stringify(sections(session, maxDecisions).map((node) => taken.setApart(node)));
    // The timestamp is left out of this, or the file would always be stale.
    const state = sha256(shownTitle === title ? body : shownTitle + body).slice(0, 12);
    const isSame = range?.fields.state === state;
    const stampsAnyway = name === "session" && options.idle !== false && !options.check;
    if (isSame && !isEdited && !stampsAnyway && removals.length === 0) return { edits: [] };
    const now = new Date();
    const time = `${localDate(now)} ${localSeconds(now)}`;
    const stamp = paragraph(
      `Last Updated: ${time}`,
      name === "session" ? `Auto-save: ${describeAutoSave(repo)}` : "",
      isSame && stampsAnyway ? "No significant changes this period" : "",
    );
    const block = markBlock(name, { state, from: sourcesOf(session.entries) }, [
      `${stringify([heading(1, shownTitle), stamp])}\n${body}\n`,
    ]);
    // With its closing marker gone, there is no telling where our block ends, so it all stays.
    const edit = range?.closed
      ? { start: range.start, end: range.end, pieces: block }
      : file.insertion(range?.start ?? file.top, block);
    return {
      edits: [edit, ...removals],
      report: { time },
      finish() {
        writeHistory(repo, name, { path: realPath });
        if (range || blocks.length === 0) return;
        repo.reporter.warn(
          `${fromRoot(repo, path)} shows checkpoints that this clone lacks, so their block stays below yours`,
          "it goes once 'git checkpoint pull' has brought them, or you can delete it",
        );
      },
    };
  });
}

/** The blank line that sets a block apart goes with it. */
function removalOf({ view }: TextFile, { start, end }: RenderedRange): Edit {
  const blank = /\n(\r?\n)$/.exec(view.slice(Math.max(0, start - 3), start))?.[1] ?? "";
  return { start: start - blank.length, end, pieces: [] };
}

function ownName(repo: Repository): string {
  return truncate(oneLine(createRedactor(repo).text(repo.author().name)), 60) || "another clone";
}

function describeAutoSave(repo: Repository): string {
  return namesToRender(repo).includes("session")
    ? "after each checkpoint"
    : "off (`git checkpoint render session` updates it)";
}
