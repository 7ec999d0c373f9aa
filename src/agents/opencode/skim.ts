import { tryParseJson } from "../../support/json.js";
import { isCheck } from "../dialogue/commands.js";
import type { DatabaseOptions, Gaps } from "../dialogue/format.js";
import { saysCarryOn } from "../dialogue/requests.js";
import { textIn } from "../dialogue/values.js";
import type { Database, Row } from "../sqlite/database.js";
import { infoOf, messageOf, partRows, textOf } from "./rows.js";
import { requestIn } from "./steps.js";

const OPENING_BYTES = 1000;
const MAX_KEPT = { turn: 60, check: 2, edit: 6 };

type Work = "check" | "edit" | "other";

/**
 * The messages of a long session that say where it stands: all the latest, and of the rest what
 * the user said, what that answered, compactions, the latest turn's work, and the last checks and edits.
 */
export function skim(
  database: Database,
  rows: Row[],
  { limit }: DatabaseOptions,
  { whole, skimmed }: NonNullable<DatabaseOptions["messages"]>,
): Gaps & { picked: Row[] } {
  const left = { ...MAX_KEPT };
  const picked: Row[] = [];
  let [hasRequest, wantsReply, partial, lacksSteps] = [false, false, false, false];
  const isWanted = (row: Row): boolean => {
    const work = hasRequest && left.check <= 0 ? undefined : workIn(database, row);
    if (work && work !== "other" && left[work]-- > 0) return true;
    if (!work || hasRequest) return false;
    lacksSteps ||= left.turn <= 0;
    return left.turn-- > 0;
  };
  for (const [back, row] of rows.toReversed().entries()) {
    const isEnd = back < whole + skimmed;
    if (!isEnd && rows.length - back > skimmed / 10) {
      [partial, wantsReply, hasRequest, left.check] = [partial || !hasRequest, false, true, 0];
      continue;
    }
    const { role, summary } = infoOf(row);
    const isUser = role === "user";
    if (back < whole || isUser || summary === true || wantsReply || isWanted(row)) picked.push(row);
    wantsReply = isUser;
    if (hasRequest || !isUser) continue;
    const request = requestIn(messageOf(database, row, { limit }));
    hasRequest = request !== undefined && !saysCarryOn(request);
  }
  return { picked: picked.reverse(), partial, lacksSteps };
}

/** Judges by the start of each part, since outputs are long. Undefined for a message that only reads. */
function workIn(database: Database, message: Row): Work | undefined {
  let work: Work | undefined;
  for (const part of partRows(database, message)) {
    const opening = textOf(part, "data", OPENING_BYTES);
    const tool = /"tool":"([^"]*)"/.exec(opening)?.[1];
    const quoted = tool === "bash" && /"command":("(?:[^"\\]|\\.)*")/.exec(opening)?.[1];
    if (quoted && isCheck(textIn(tryParseJson(quoted)) ?? "")) return "check";
    if (/^(?:edit|write|apply_patch)$/.test(tool ?? "")) work = "edit";
    else if (tool && !/^(?:read|grep|glob|list)$/.test(tool)) work ??= "other";
  }
  return work;
}
