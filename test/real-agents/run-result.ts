import type { HookCall } from "./hook-calls.js";
import type { Body } from "./mock/wire.js";

const BRIEF_OPENING = "[git-checkpoint] Everything below";

/** Every string in a JSON value. */
export function strings(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(strings) : [];
}

/** What the model was sent, and which hooks ran, while an agent answered one prompt. */
export class Run {
  constructor(
    readonly requests: Body[],
    /** Those of earlier runs too, whose briefs a resumed session still holds. */
    private readonly allCalls: HookCall[],
    readonly hookCalls: HookCall[],
  ) {}

  /** All the text of a request of the main loop. -1 is the last. */
  sent(index: number) {
    // Gemini CLI escapes the angle brackets in what a hook gives it.
    return strings(this.requests.at(index))
      .join("\n")
      .replaceAll("&lt;", "<")
      .replaceAll("&gt;", ">");
  }

  /** What the last request has and the first had not, such as the results of tools. */
  news() {
    const last = strings(this.requests.at(-1));
    for (const text of strings(this.requests[0])) {
      if (last.includes(text)) last.splice(last.indexOf(text), 1);
    }
    return last.join("\n");
  }

  /** The newest brief that a hook gave and the request holds whole, or "" if there is none. */
  brief(index: number) {
    const sent = this.sent(index);
    const given = this.allCalls.flatMap(({ output }) => strings(JSON.parse(output || "{}")));
    return (
      given.findLast((text) => text.includes(BRIEF_OPENING) && sent.includes(text.trim())) ?? ""
    );
  }

  briefCount(index: number) {
    return this.sent(index).split(BRIEF_OPENING).length - 1;
  }

  /** Agents kill a hook that outlasts its timeout, and say nothing of one that complains. */
  checkHooks() {
    for (const { args, finished, errors } of this.hookCalls) {
      const command = `'${args.join(" ")}'`;
      if (!finished) throw new Error(`${command} was cut off; is the machine very busy?`);
      if (errors) throw new Error(`${command} complained: ${errors}`);
    }
    return this;
  }
}
