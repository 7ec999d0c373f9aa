import type { Spool } from "../../../agents/spool.js";
import { linesOf } from "../../../support/excerpt.js";
import { timeAgo } from "../../../support/time.js";
import type { Facts } from "./facts.js";
import type { Part } from "./layout.js";
import { ageOf, command, label, attributed } from "./words.js";

const SHARE_OF_BUDGET = 0.25;

export function responseParts(facts: Facts): Part[] {
  const { log, spool, response, withResponse, checkpoint, budget } = facts;
  // An earlier answer would point at the wrong task, and the latest is shown with its request.
  if (facts.work && (facts.work.activity.ending !== "finished" || facts.work.activity.answer))
    return [];
  if (spool) return spoolParts(spool, budget);
  if (!withResponse || !response?.trim()) return [];
  const { lines, isWhole } = quoteEnd(response, budget * SHARE_OF_BUDGET);
  const notes = [
    withResponse.sharedBy && attributed(log, withResponse, "Their response."),
    withResponse.id !== checkpoint.id && `Saved ${ageOf(withResponse)}.`,
    withResponse.bestAvailable && "Best available, not guaranteed verbatim.",
    !isWhole && `This is its end; ${command(`show ${withResponse.id} --response`)} shows it whole.`,
  ].filter(Boolean);
  const text = [...(notes.length > 0 ? [notes.join(" ")] : []), ...lines].join("\n");
  return [{ heading: "Last response", text, rank: "response", noun: "the last response" }];
}

/** After a crash this is the only record of the last turn, so it ranks higher than a saved one. */
export function spoolParts({ agent, at, response }: Spool, budget: number): Part[] {
  const { lines, isWhole } = quoteEnd(response, budget * SHARE_OF_BUDGET);
  const age = timeAgo(new Date(at), new Date());
  const rest = isWhole ? "" : ` This is its end; ${command("resume --json")} has it whole.`;
  const note = `From ${label(agent, 40)}, ${age}; no checkpoint holds it yet.${rest}`;
  const text = [note, ...lines].join("\n");
  return [{ heading: "Last response", text, rank: "driftDetail", noun: "the last response" }];
}

/** As many of a text's last lines as fit, each behind a quotation mark. */
function quoteEnd(text: string, room: number): { lines: string[]; isWhole: boolean } {
  const whole = text.trimEnd();
  const end = whole.slice(-Math.ceil(room)).replace(/^[\udc00-\udfff]/, "");
  const lines = linesOf(end);
  const isWhole = end.length === whole.length;
  // Half a line is noise, unless it is most of what there is.
  if (!isWhole && (lines[0]?.length ?? 0) < end.length / 2) lines.shift();
  else if (!isWhole) lines[0] = `…${lines[0]}`;
  return { lines: lines.map((line) => `> ${line}`.trimEnd()), isWhole };
}
