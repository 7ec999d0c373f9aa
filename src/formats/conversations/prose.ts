import type { Evidence } from "../../entry/fields/conversation.js";
import type { Entry } from "../../entry/schema.js";
import { fenceOpenedBy } from "../../markdown/fences.js";
import type { Redactor } from "../../redaction/redactor.js";
import { sealFrontMatter } from "../../support/seal.js";
import { escapeControls, oneLine } from "../../support/text.js";
import { withFormatKeys } from "../../threads/conversations/document.js";
import { formatTimestamp } from "../../threads/conversations/state.js";
import { withSpacers } from "./wording.js";

// These files are read by line rules that a Markdown serialiser would break: it escapes the
// brackets of `[ready]`, and writes fences and links that the format's validator judges otherwise.

/** Redacts and escapes stored text, so that it cannot break the document that it is put in. */
export class Prose {
  constructor(private readonly redactor: Redactor) {}

  /** Redacts a text, and replaces control characters, lone surrogates and Unicode line breaks. */
  readonly clean = (text: string): string =>
    escapeControls(Buffer.from(this.redactor.text(text)).toString()).replace(
      /[\u2028\u2029]/g,
      "\n",
    );

  /** Links to files are escaped, since deleting the file would make the document invalid. */
  private withoutFileLinks(text: string): string {
    return this.clean(text).replace(/\]\((?![a-z][a-z0-9+.-]*:|#)/gi, "]\\(");
  }

  line(text: string): string {
    return oneLine(this.withoutFileLinks(text));
  }

  /** Keeps its lines, but none of them can start a heading, a fence or a block of HTML. */
  block(text: string): string {
    const lines = this.withoutFileLinks(text).trim().split("\n");
    return lines
      .map((line) => (startsBlock(line) ? line.replace(/^\s*/, "$&\\") : line))
      .join("\n");
  }

  /** A block whose later lines are indented, to continue a list item. */
  indented(text: string): string {
    return this.block(text).replace(/\n(?!\n)/g, "\n  ");
  }

  bullets(texts: readonly (string | undefined)[] = [], label = ""): string[] {
    return texts.flatMap((text) => (text?.trim() ? `- ${label}${this.indented(text)}` : []));
  }

  evidence({ entry, ...claim }: Evidence & { entry: Entry }): string[] {
    const checked = claim.checked ?? (claim.basis === "verified-now" ? entry.createdAt : undefined);
    const needed = (text: string): string => this.line(text) || "not recorded";
    const fields = {
      Basis: `${claim.basis}.`,
      Source: needed(claim.source),
      Checked: checked && `${formatTimestamp(checked)}.`,
      Reproduce: this.line(claim.reproduce ?? ""),
      Result: needed(claim.result),
      Limits: this.line(claim.limits ?? ""),
    };
    return [
      `- Claim: ${needed(claim.claim)}`,
      ...Object.entries(fields).flatMap(([name, value]) => (value ? `  - ${name}: ${value}` : [])),
    ];
  }
}

function startsBlock(line: string): boolean {
  return /^\s*(#|<|---|===)/.test(line) || fenceOpenedBy(line, "loose") !== undefined;
}

interface Outline {
  /** The record that the file comes from. */
  id: string;
  frontMatter: string[];
  title: string;
  /** Each section's lines, by heading. */
  sections: Record<string, string[]>;
}

/** Lays out a whole document, and seals it. */
export function compose({ id, frontMatter, title, sections }: Outline): string {
  const parts = Object.entries(sections).map(
    ([heading, lines]) => `## ${heading}\n\n${lines.join("\n").trim() || "None known."}\n`,
  );
  const body = withSpacers([`# ${title}\n`, ...parts].join("\n"));
  return sealFrontMatter(`${withFormatKeys(frontMatter).join("\n")}\n\n${body}`, id);
}
