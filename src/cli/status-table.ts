import { basename } from "node:path";
import type { StatusRow, WorkState } from "../actions/status/row.js";
import { escapeControls, oneLine, plural } from "../support/text.js";
import { SECONDS_IN } from "../support/time.js";
import { cutToWidth, padToWidth, widthOf } from "../support/width.js";
import { styled, type Piece, type Styled } from "./output.js";

export const MAX_COLUMNS = 100;

/** The most of the width that the first two columns take. */
const SHARES = { where: 0.3, who: 0.22 };
const QUESTIONS_SHOWN = 2;
const INDENT = "    ";

const STYLES: Partial<Record<WorkState, Styled["style"]>> = {
  lost: "red",
  interrupted: "red",
  blocked: "yellow",
  running: "green",
};

/** Controls are spelt out here, and not on printing, since that changes a text's width. */
const shown = (text: string): string =>
  escapeControls(oneLine(text.slice(0, 2000))).replaceAll("\t", " ");

/** A line for each row, and under it what the row waits for, its next step and its questions. */
export function statusTable(rows: readonly StatusRow[], columns: number): Piece[][] {
  const cells = rows.map((row) => ({
    row,
    where: placeOf(row, Math.floor(columns * SHARES.where)),
    who: personOf(row, Math.floor(columns * SHARES.who)),
  }));
  const widest = (name: "where" | "who"): number =>
    cells.reduce((width, each) => Math.max(width, widthOf(each[name])), 0);
  const widths = { where: widest("where"), who: widest("who") };
  const rest = columns - widths.where - widths.who - "* ".length - "  ".length * 3 - "10mo".length;
  return cells.flatMap(({ row, where, who }): Piece[][] => {
    const state = row.state === "active" ? "" : `${row.state.toUpperCase()} `;
    const mark = row.private ? "(private) " : "";
    const title = cutToWidth(shown(row.title), rest - state.length - mark.length);
    const head = [
      row.current ? "* " : "  ",
      styled("cyan", padToWidth(where, widths.where)),
      `  ${padToWidth(who, widths.who)}  ${ageOf(row.updatedAt).padStart(4)}  `,
      styled(STYLES[row.state] ?? "dim", state),
      styled("dim", mark),
      styled("bold", title),
    ];
    const details = detailsOf(row, where).map(([label, text, ending = ""]): Piece[] => {
      const room = columns - INDENT.length - label.length - ": ".length - ending.length;
      return [INDENT, styled("dim", `${label}: `), cutToWidth(shown(text), room), ending];
    });
    return [head, ...details];
  });
}

function nameOf({ conversation, branch, worktree }: StatusRow): string {
  return shown(conversation ?? branch ?? (worktree ? `(${basename(worktree)})` : "(no branch)"));
}

const placeOf = (row: StatusRow, columns: number): string => cutToWidth(nameOf(row), columns);

/** A long name is cut before the agent's is. */
function personOf({ own, author, agent }: StatusRow, columns: number): string {
  const tool = agent ? ` (${cutToWidth(shown(agent), Math.floor(columns / 2) - 2)})` : "";
  const name = shown(author.name || author.email) || "a teammate";
  // A teammate must not pass for the user.
  const person = own ? "you" : /^you$/i.test(name) ? `"${name}"` : name;
  return cutToWidth(person, columns - widthOf(tool)) + tool;
}

const UNITS = { year: "y", month: "mo", day: "d", hour: "h", minute: "m" } as const;

function ageOf(time: string): string {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  for (const [unit, letter] of Object.entries(UNITS)) {
    const count = Math.floor(seconds / SECONDS_IN[unit as keyof typeof UNITS]);
    if (count > 0) return `${count}${letter}`;
  }
  return "now";
}

/** The ending is ours, and is never cut. */
type Detail = [label: string, text: string, ending?: string];

function detailsOf(row: StatusRow, where: string): Detail[] {
  const { lost, request, status, waitingFor, next, questions, conversation, branch } = row;
  const details: Detail[] = [];
  if (conversation && where !== nameOf(row)) details.push(["Conversation", conversation]);
  if (branch && (conversation || row.notFetched || where !== nameOf(row))) {
    details.push(["Branch", branch, row.notFetched && " (not in this clone)"]);
  }
  if (row.worktree && !row.current) {
    const ending = row.worktreeGone ? " (gone; 'git worktree prune' frees its branch)" : "";
    details.push(["Worktree", row.worktree, ending]);
  }
  if (lost) {
    const place = row.current
      ? ""
      : row.worktree && !row.worktreeGone
        ? " there"
        : " on its branch";
    const remedy = lost.restorable
      ? `; run 'git checkpoint restore ${lost.checkpoint}'${place}`
      : "";
    details.push([`Lost ${plural(lost.paths.length, "file")}`, lost.paths.join(", "), remedy]);
  }
  if (request) details.push(["Asked", request]);
  if (status) details.push(["Status", status]);
  const isSaid = [status, next[0]].some((text) => waitingFor && text?.includes(waitingFor));
  if (waitingFor && !isSaid) details.push(["Waits for", waitingFor]);
  if (next[0])
    details.push([row.nextInferred ? "Next (inferred)" : "Next", next[0], more(next.length - 1)]);
  for (const [at, question] of questions.slice(0, QUESTIONS_SHOWN).entries()) {
    const left = at === QUESTIONS_SHOWN - 1 ? questions.length - QUESTIONS_SHOWN : 0;
    details.push(["Question", question, more(left, row.moreQuestions)]);
  }
  return details;
}

function more(count: number, isAtLeast = false): string {
  return count > 0 ? ` (${count}${isAtLeast ? "+" : ""} more)` : "";
}
