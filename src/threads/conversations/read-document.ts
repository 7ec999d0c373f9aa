import { BASES, isOneOf, ITEM_STATES, STATUSES } from "../../entry/fields/conversation.js";
import type { ConversationUpdate, Evidence } from "../../entry/fields/conversation.js";
import { defined } from "../../support/json.js";
import { blocksOf, fieldOf, firstResumeLine, isTimestamp, sectionText } from "./document.js";
import { isNoneKnown, parseDocument, titleOf } from "./document.js";
import { labeller } from "./labels.js";
import { leadNames, parseClaims, parseFluent, parseItem, parseLead } from "./sections.js";
import { withoutPeriod } from "./sections.js";
import { SPACER } from "./wording.js";

type Item = NonNullable<ConversationUpdate["items"]>[number];

// Each render writes this anew. Carried forward, an old one would stand beside it for ever.
const GIT_LINE = /^Git as of \d{4}-\S+: .*$/;

/** What a whole CONVERSATION.md says, as an update. It makes the best of an invalid one. */
export function updateFromDocument(id: string, text: string): ConversationUpdate {
  const document = parseDocument(text.replaceAll(SPACER, ""));
  const status = fieldOf(document, "status");
  const lead = parseLead(firstResumeLine(document));
  const items = blocksOf(document, "Current state").flatMap((block) => {
    const item = parseItem(block);
    return item && isOneOf(ITEM_STATES, item.state) ? { ...item, state: item.state } : [];
  });
  const leading = items.find((item) => item.state === status && leadNames(lead?.text ?? "", item));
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

/** Undoes the shortening of a subject, so that a step is the same item after a trip through a file. */
function withWholeSubject({ subject, state, detail }: Item & { detail: string }): Item {
  const isShortened = detail !== subject && labeller()(detail) === subject;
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
