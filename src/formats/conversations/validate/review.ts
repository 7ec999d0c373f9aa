import { isUtf8 } from "node:buffer";
import { BASES, isOneOf } from "../../../entry/fields/conversation.js";
import { detectEncoding } from "../../../support/text.js";
import {
  fieldOf,
  isNoneKnown,
  isTimestamp,
  sectionText,
  type Document,
} from "../../../threads/conversations/document.js";
import { parseClaims, withoutPeriod } from "../../../threads/conversations/grammar.js";
import { brokenLinks } from "../links.js";
import { quoted } from "../refusal.js";
import type { Tree } from "../tree.js";
import { wordingWarnings } from "../wording.js";

export interface Finding {
  level: "error" | "warning";
  /** From the conversation root. */
  path: string;
  message: string;
}

/** One file under review, with the rules that all three kinds of document share. */
export class Review {
  constructor(
    readonly tree: Tree,
    readonly path: string,
    readonly document: Document,
    private readonly findings: Finding[],
  ) {}

  error(message: string): void {
    this.findings.push({ level: "error", path: this.path, message });
  }

  warn(message: string): void {
    this.findings.push({ level: "warning", path: this.path, message });
  }

  field(name: string): string {
    return fieldOf(this.document, name);
  }

  oneOf(name: string, allowed: readonly string[]): void {
    if (allowed.includes(this.field(name))) return;
    this.error(`${name} must be ${allowed.join(" or ")}, not ${quoted(this.field(name))}`);
  }

  timestamp(name: string): void {
    if (isTimestamp(this.field(name))) return;
    this.error(`${name} must be an ISO 8601 time with an offset, not ${quoted(this.field(name))}`);
  }

  basics(required: readonly string[]): void {
    const { document } = this;
    this.oneOf("conversation_version", ["1"]);
    for (const heading of repeatedHeadings(document)) {
      this.error(`the section ${quoted(heading)} is repeated`);
    }
    for (const heading of required) this.section(heading);
    for (const warning of wordingWarnings(document.text)) this.warn(warning);
    const bytes = this.tree.bytes(this.path) ?? Buffer.alloc(0);
    if (!isUtf8(bytes) || detectEncoding(bytes).bomLength > 0) {
      this.warn("other tools need it saved as UTF-8 without a byte order mark");
    }
  }

  section(heading: string): void {
    if (!this.document.sections.has(heading)) this.error(`the section '${heading}' is missing`);
    else if (!sectionText(this.document, heading)) this.error(`the section '${heading}' is empty`);
  }

  links(): void {
    for (const { target, declaredMissing } of brokenLinks(this.tree, this.path, this.document)) {
      const message = `the link target ${quoted(target)} does not exist`;
      if (declaredMissing) this.warn(message);
      else this.error(message);
    }
  }

  evidence(heading: string): void {
    const text = sectionText(this.document, heading);
    if (text === "" || isNoneKnown(text)) return;
    const claims = parseClaims(this.document, heading);
    if (claims.length === 0) this.error(`${heading} must be 'None known.' or '- Claim:' blocks`);
    for (const [at, claim] of claims.entries()) {
      const fault = (words: string): void => this.error(`${heading} claim ${at + 1} ${words}`);
      for (const name of ["Claim", "Basis", "Source", "Result"]) {
        if (!claim.get(name)) fault(`has no ${name}`);
      }
      const basis = withoutPeriod(claim.get("Basis"));
      if (claim.get("Basis") && !isOneOf(BASES, basis)) {
        fault(`has the Basis ${quoted(basis)}, not one of ${BASES.join(", ")}`);
      }
      if (basis === "verified-now" && !isTimestamp(withoutPeriod(claim.get("Checked")))) {
        fault("is verified-now, so it needs Checked with only a time and offset");
      }
    }
  }
}

function repeatedHeadings({ lines }: Document): Set<string> {
  const [seen, repeated] = [new Set<string>(), new Set<string>()];
  for (const { text, fenced, section = "" } of lines) {
    if (fenced || !text.startsWith("## ")) continue;
    if (seen.has(section)) repeated.add(section);
    seen.add(section);
  }
  return repeated;
}
