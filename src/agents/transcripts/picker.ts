import { tryParseJson } from "../../support/json.js";
import type { Marks, TranscriptFormat } from "../dialogue/format.js";
import { saysCarryOn } from "../dialogue/requests.js";
import { objectIn } from "../dialogue/values.js";

const MARK_BYTES = 1000;
const CALL_BYTES = 3000;
const LINE_FEED = Buffer.from("\n");

/** A huge record is mostly output that is never decoded, so it uses up only this much of the tail. */
const MAX_RECORD_COST = 16 * 1024;
const MAX_TURN_LINES = 60;
const MAX_READS = 30;
const MAX_SAID = { first: 24, last: 40 };

// These only narrow the search: a line that matches is parsed and judged like any other record.
const READS =
  /"name": ?"(?:Read|Grep|Glob|LS|read_file|read|view|grep|glob)"|cmd\\?"?: ?\\?"(?:sed -n|rg|cat|nl) [^"&;>]*"/;
/** The checks come first, and then the calls that wait for one. */
const SOUGHT: [pattern: RegExp, max: number][] = [
  [
    /(?:command|cmd)\\?"?: ?(?!\\?"(?:git|gh|cat|sed|rg|grep|ls|find) )[^\n]{0,200}?\b(?:test|pytest|vitest|jest|build|lint|tsc|make|vet)\b/,
    3,
  ],
  [/write_stdin/, 4],
  [/"name": ?"(?:\w*Edit|Write|StrReplace|write_file|replace|edit|write|create)"|apply_patch/, 6],
  [/TodoWrite|update_plan|write_todos|update_todo/, 2],
  [/"name": ?"Task(?:Create|Update)"/, 40],
];
const CALL_ID =
  /"(?:tool_use_id|call_id|toolCallId)": ?"([^"]+)"|"(?:tool_use|toolCall)", ?"id": ?"([^"]+)"/;

interface Group {
  /** Last first. */
  lines: Buffer[];
  /** True for what was said in earlier turns, of which only the first and the latest are kept. */
  isEarlier: boolean;
}

/** Is shown a transcript's lines from the last to the first, and keeps copies of those that matter. */
export class Picker {
  hasRequest = false;
  lacksSteps = false;
  private readonly groups: Group[] = [];
  private readonly sought = SOUGHT.map(([pattern, left]) => ({ pattern, left }));
  private turnLines = MAX_TURN_LINES;
  private wantsAgentLine = false;
  /** The results whose calls are yet to be seen, by id. */
  private readonly results = new Map<string, Buffer>();
  private reads = MAX_READS;
  /** How many turns back the sought lines still say something of the present. A check always does. */
  private turnsSought = 5;
  private seeksCheck = true;

  constructor(
    private readonly format: TranscriptFormat,
    private readonly marks: Marks,
    private room: number,
  ) {}

  /** `text` is the same bytes as Latin-1, which is quicker to cut and to search. */
  take(bytes: Buffer, text: string, start: number, end: number, isFirst: boolean): void {
    if (end - start < 2) return;
    const { marks } = this;
    const opening = text.slice(start, Math.min(end, start + MARK_BYTES));
    const isUser = marks.user.test(opening);
    const isSeeking = this.turnsSought > 0 || this.seeksCheck;
    if (!isUser && !isFirst && !isSeeking && !this.wantsAgentLine && this.room <= 0) return;
    // Left waiting, these would crowd out the results of the turns that are still to come.
    if (isUser && this.hasRequest) this.results.clear();
    const line = bytes.subarray(start, end);
    const isEnd = !isUser && this.wantsAgentLine && !!marks.end?.test(opening);
    const isAgent = !isUser && !isEnd && marks.agent.test(opening);
    const call = isAgent ? text.slice(start, Math.min(end, start + CALL_BYTES)) : "";
    const isSought = isAgent && isSeeking && this.isSought(call);
    const result = isAgent ? this.takeResult(call) : undefined;
    if (this.room > 0) {
      this.room -= Math.min(line.length, MAX_RECORD_COST);
      this.keep([line], false);
    } else if (isUser || isFirst) this.keep([line], this.hasRequest && !isFirst);
    else if (isEnd) this.groups.at(-1)?.lines.push(Buffer.from(line));
    else if (isSought || (isAgent && this.isOfTurn(call))) this.keep([result, line], false);
    else if (isAgent && !this.hasRequest && this.reads-- > 0) this.keep([line], false);
    else if (isAgent && this.wantsAgentLine) this.keep([result, line], true);
    else if (!isAgent) this.noteResult(opening, line);
    if (isUser || isAgent) this.wantsAgentLine = isUser;
    if (isUser && this.hasRequest) this.turnsSought--;
    this.hasRequest ||= isUser && this.isRequest(line);
  }

  /** The block that the lines are in is about to be overwritten. */
  leaveBlock(): void {
    for (const [id, line] of this.results) this.results.set(id, Buffer.from(line));
  }

  /** The next line is far from the last one. */
  skip(): void {
    [this.room, this.turnsSought, this.turnLines, this.wantsAgentLine] = [0, 0, 0, false];
    this.seeksCheck = false;
    this.reads = 0;
    this.results.clear();
  }

  picked(): Buffer {
    const earlier = this.groups.filter(({ isEarlier }) => isEarlier);
    const dropped = new Set(earlier.slice(MAX_SAID.last, -MAX_SAID.first));
    const lines = this.groups.flatMap((group) => (dropped.has(group) ? [] : group.lines));
    return Buffer.concat(lines.reverse().flatMap((line) => [line, LINE_FEED]));
  }

  private keep(lines: (Buffer | undefined)[], isEarlier: boolean): void {
    const copies = lines.flatMap((line) => (line ? [Buffer.from(line)] : []));
    this.groups.push({ lines: copies, isEarlier });
  }

  private isSought(call: string): boolean {
    const found = this.sought.find(
      ({ pattern, left }, at) => left > 0 && (at < 2 || this.turnsSought > 0) && pattern.test(call),
    );
    if (!found) return false;
    if (--found.left === 0 && found === this.sought[0]) this.seeksCheck = false;
    return true;
  }

  private isOfTurn(call: string): boolean {
    if (this.hasRequest || READS.test(call)) return false;
    this.lacksSteps ||= this.turnLines <= 0;
    return this.turnLines-- > 0;
  }

  private noteResult(opening: string, line: Buffer): void {
    const id = this.marks.result.test(opening) ? CALL_ID.exec(opening)?.[1] : undefined;
    if (id && this.results.size < MAX_TURN_LINES) this.results.set(id, line);
  }

  private takeResult(call: string): Buffer | undefined {
    if (this.results.size === 0) return undefined;
    const [, id = "", other = ""] = CALL_ID.exec(call) ?? [];
    // The id may come after a long patch, out of sight, but then the call's result is the next one.
    const key = id || other || (/_call"/.test(call) ? [...this.results.keys()].at(-1) : "") || "";
    const result = this.results.get(key);
    this.results.delete(key);
    return result;
  }

  private isRequest(line: Buffer): boolean {
    const steps = this.format.steps(objectIn(tryParseJson(line.toString())));
    return steps.some(
      (step) => (step.kind === "request" || step.kind === "command") && !saysCarryOn(step.text),
    );
  }
}
