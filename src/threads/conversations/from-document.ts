import {
  BASES,
  isOneOf,
  ITEM_STATES,
  STATUSES,
  type ConversationUpdate,
  type Evidence,
} from "../../entry/fields/conversation.js";
import { defined } from "../../support/json.js";
import {
  blocksOf,
  fieldOf,
  firstResumeLine,
  isNoneKnown,
  isTimestamp,
  parseDocument,
  sectionText,
  titleOf,
} from "./document.js";
import {
  createLabeller,
  leadMatches,
  parseClaims,
  parseFluent,
  parseItem,
  parseLead,
  withoutPeriod,
} from "./grammar.js";

type Item = NonNullable<ConversationUpdate["items"]>[number];

/** A comment that rendering puts between two lines, to keep the wording check from joining them. */
export const SPACER = `\n  <!-- ${"=".repeat(80)} -->`;

// Every render adds this line. If it were read back as a change, old copies would pile up.
const GIT_LINE = /^Git as of \d{4}-\S+: .*$/;

/** Reads a whole CONVERSATION.md as an update. What is invalid in it is skipped. */
export function updateFromDocument(id: string, text: string): ConversationUpdate {
  const document = parseDocument(text.replaceAll(SPACER, ""));
  const status = fieldOf(document, "status");
  const lead = parseLead(firstResumeLine(document));
  const items = blocksOf(document, "Current state").flatMap((block) => {
    const item = parseItem(block);
    return item && isOneOf(ITEM_STATES, item.state) ? { ...item, state: item.state } : [];
  });
  const leading = items.find(
    (item) => item.state === status && leadMatches(lead?.text ?? "", item),
  );
  const intent = sectionText(document, "Intent");
  return defined({
    id,
    title: titleOf(document),
    status: isOneOf(STATUSES, status) ? status : lead?.status,
    lead: leading ? withWholeSubject(leading).subject : lead?.text,
    waitingFor: lead?.waitingFor,
    intent: isNoneKnown(intent) ? undefined : intent,
    items: items.map(withWholeSubject),
    decisions: blocksOf(document, "Decisions"),
    changes: blocksOf(document, "Changes").filter((change) => !GIT_LINE.test(change)),
    evidence: parseClaims(document, "Evidence").map(toEvidence),
    questions: blocksOf(document, "Open questions and risks"),
    artifacts: blocksOf(document, "Artifacts"),
    fluent: { ...parseFluent(document), notes: sectionText(document, "Fluent") },
  });
}

/** Undoes the shortening of a subject, so that an item read back from a file is the same item. */
function withWholeSubject({ subject, state, detail }: Item & { detail: string }): Item {
  const isShortened = detail !== subject && createLabeller()(detail) === subject;
  return isShortened ? { subject: detail, state } : { subject, state, detail };
}

function toEvidence(fields: Map<string, string>): Evidence {
  const basis = withoutPeriod(fields.get("Basis"));
  const checked = withoutPeriod(fields.get("Checked"));
  return defined({
    claim: fields.get("Claim") ?? "",
    basis: isOneOf(BASES, basis) ? basis : "reported",
    source: fields.get("Source") ?? "",
    checked: isTimestamp(checked) ? checked : undefined,
    reproduce: fields.get("Reproduce"),
    result: fields.get("Result") ?? "",
    limits: fields.get("Limits"),
  });
}
