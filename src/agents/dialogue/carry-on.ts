import type { Activity } from "../../entry/fields/activity.js";
import { unique } from "../../support/lists.js";
import { askedIn, saysCarryOn, shortenRequest } from "./requests.js";

/** A session that began with "carry on" is the rest of the one before it. */
export function carriedOn(first: Activity, second: Activity): Activity {
  const { request = "", earlier } = second;
  const check =
    second.check ??
    (first.check && {
      ...first.check,
      editedSince: unique([...first.check.editedSince, ...second.edited]),
    });
  const both = {
    ...second,
    check,
    refused: [...first.refused, ...second.refused],
    carriesOn: first.carriesOn,
  };
  const isFirstTurn =
    earlier.length === 0 && saysCarryOn(request) && second.previousReply === undefined;
  if (isFirstTurn && first.ending !== "finished") {
    return {
      ...both,
      ...{ request: first.request, askedAt: first.askedAt, previousReply: first.previousReply },
      ...{ earlier: first.earlier, earlierOmitted: first.earlierOmitted, partial: first.partial },
      additions: [...first.additions, { kind: "message", text: request }, ...second.additions],
      steps: [...first.steps, ...second.steps],
      stepsOmitted: (first.stepsOmitted ?? 0) + (second.stepsOmitted ?? 0),
      edited: unique([...first.edited, ...second.edited]),
    };
  }
  const answered = askedIn(first).map((text) => ({
    text: shortenRequest(text, 400, 700),
    ending: "finished" as const,
  }));
  return {
    ...both,
    previousReply: isFirstTurn ? first.answer : second.previousReply,
    earlier: [...first.earlier, ...answered, ...earlier],
    earlierOmitted: (first.earlierOmitted ?? 0) + (second.earlierOmitted ?? 0),
  };
}
