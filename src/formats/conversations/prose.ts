import type { Evidence } from "../../entry/fields/conversation.js";
import type { Entry } from "../../entry/schema.js";
import type { Redactor } from "../../redaction/redactor.js";
import { escapeControls, oneLine } from "../../support/text.js";
import { MANAGED_BY } from "../../threads/conversations/document.js";
import { formatTimestamp } from "../../threads/conversations/state.js";
import { sealed } from "./seal.js";
import { spacedOut } from "./wording.js";

// These files are read by line rules that a Markdown serialiser would break: it escapes the
// brackets of `[ready]`, and writes fences and links that the format's validator judges otherwise.

/** Writes anyone's text so that it is redacted and cannot break a document. */
export class Prose {
  constructor(private readonly redactor: Redactor) {}

  /** Redacted, and with nothing that UTF-8 or a terminal would take for something else. */
  readonly clean = (text: string): string =>
    escapeControls(Buffer.from(this.redactor.text(text)).toString()).replace(
      /[\u2028\u2029]/g,
      "\n",
    );

  /** A file that a link names may be gone tomorrow, and the document invalid with it. */
  private unlinked(text: string): string {
    return this.clean(text).replace(/\]\((?![a-z][a-z0-9+.-]*:|#)/gi, "]\\(");
  }

  line(text: string): string {
    return oneLine(this.unlinked(text));
  }

  /** Keeps its lines, but none of them can start a heading, a fence or a block of HTML. */
  block(text: string): string {
    const lines = this.unlinked(text).trim().split("\n");
    return lines.map((line) => line.replace(/^(\s*)(#|```|~~~|<|---|===)/, "$1\\$2")).join("\n");
  }

  /** For the end of a list item. */
  hanging(text: string): string {
    return this.block(text).replace(/\n(?!\n)/g, "\n  ");
  }

  bullets(texts: readonly (string | undefined)[] = [], label = ""): string[] {
    return texts.flatMap((text) => (text?.trim() ? `- ${label}${this.hanging(text)}` : []));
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

export interface Outline {
  /** The record that the file comes from. */
  id: string;
  frontMatter: string[];
  title: string;
  /** Each section's lines, by heading. */
  sections: Record<string, string[]>;
}

export function compose({ id, frontMatter, title, sections }: Outline): string {
  const head = [
    "---",
    `managed_by: ${MANAGED_BY}`,
    "conversation_version: 1",
    ...frontMatter,
    "---",
  ];
  const parts = Object.entries(sections).map(
    ([heading, lines]) => `## ${heading}\n\n${lines.join("\n").trim() || "None known."}\n`,
  );
  return sealed(`${head.join("\n")}\n\n${spacedOut([`# ${title}\n`, ...parts].join("\n"))}`, id);
}
