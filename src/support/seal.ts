import { createHash } from "node:crypto";

// Text that we write into a user's files carries a hash of itself. So any clone and any release can
// tell whether someone has edited it, with no record of what was written.

/** How one kind of text carries its hash. Released files hold these, so they cannot change. */
export interface Spelling {
  /** Parts a sealed text into its hash and the text that the hash covers. */
  open(sealed: string): { hash: string | undefined; covered: string };
}

/** The hash of some text, given in pieces. */
export function hashOf(pieces: readonly (string | Buffer)[], digits = 16): string {
  const hash = createHash("sha256");
  for (const piece of pieces) hash.update(piece);
  return hash.digest("hex").slice(0, digits);
}

/** Whether a sealed text is still as we wrote it. Git or an editor may have changed its line ends. */
export function isIntact(spelling: Spelling, sealed: string): boolean {
  return [sealed, sealed.replace(/\r\n?/g, "\n")].some((text) => {
    const { hash, covered } = spelling.open(text);
    return hash !== undefined && hash === hashOf([covered], hash.length);
  });
}

/** A spelling in which the hash covers all but the part of the text that a pattern matches. */
function cutOut(pattern: RegExp): Spelling {
  return {
    open: (sealed) => ({ hash: pattern.exec(sealed)?.[1], covered: sealed.replace(pattern, "") }),
  };
}

/** A block among a user's own text, which formats/markers.ts puts between two comments. */
export const IN_MARKERS: Spelling = {
  open(sealed) {
    const closer = sealed.lastIndexOf("<!-- git-checkpoint end ");
    const hash = /^<!-- git-checkpoint end ([\da-f]{16})/.exec(sealed.slice(closer))?.[1];
    return { hash, covered: sealed.slice(0, closer).replace(`sum=${hash}`, "sum=") };
  },
};

/** A whole file with front matter, such as a conversation's. */
export const IN_FRONT_MATTER = cutOut(/^git_checkpoint_hash: ([\da-f]{16})\n(?=---)/m);

/** Ends a text's front matter with the id of its record and its hash, in place of any that it has. */
export function sealFrontMatter(text: string, id: string): string {
  const end = text.indexOf("\n---") + 1;
  const fields = text.slice(0, end).replace(/^git_checkpoint_(id|hash): .*\n/gm, "");
  const [head, body] = [`${fields}git_checkpoint_id: ${id}\n`, text.slice(end)];
  return `${head}git_checkpoint_hash: ${hashOf([head, body])}\n${body}`;
}

const SEALED_ID = /\ngit_checkpoint_id: (\w+)\ngit_checkpoint_hash: \w+$/;

/** That id, from the start of a text whose front matter still ends as `sealFrontMatter` left it. */
export function idSealedIn(start: string): string | undefined {
  const end = start.indexOf("\n---");
  const isFrontMatter = start.startsWith("---\n") && start.startsWith("\n---\n", end);
  return isFrontMatter ? SEALED_ID.exec(start.slice(0, end))?.[1] : undefined;
}

/** A whole file that `init` installs, such as a skill. */
export const IN_FOOTER = cutOut(
  /\n(?:<!--|\/\/|#) From git checkpoint init \(([\da-f]{8})\)\. Edit it and it is yours to keep\.(?: -->)?\n$/,
);

/** `comment` starts a comment in the file's language, which by default is Markdown. */
export function sealFooter(text: string, comment?: string): string {
  const note = `From git checkpoint init (${hashOf([text], 8)}). Edit it and it is yours to keep.`;
  return `${text}\n${comment ? `${comment} ${note}` : `<!-- ${note} -->`}\n`;
}
