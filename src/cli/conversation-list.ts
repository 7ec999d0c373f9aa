import { listConversations } from "../actions/conversation/read.js";
import { defined } from "../support/json.js";
import { oneLine } from "../support/text.js";
import type { Conversation, Standing } from "../threads/conversations/state.js";
import type { Context } from "./context.js";
import { minuteOf } from "./entry-line.js";
import { styled } from "./output.js";

export async function printConversations(context: Context, json = false): Promise<void> {
  const conversations = await listConversations(await context.repo());
  const { out, err } = context;
  if (json) return conversations.forEach((conversation) => out.json(summary(conversation)));
  if (conversations.length === 0) {
    const ways = "start one with 'save --conversation <id>', or run 'import .scratch'";
    return err.line(`There are no conversations in the log yet; ${ways}`);
  }
  await context.page();
  const widthOf = (column: "id" | "status"): number =>
    conversations.reduce((widest, each) => Math.max(widest, each[column].length), 0) + 2;
  const [idWidth, statusWidth] = [widthOf("id"), widthOf("status")];
  for (const { id, status, updatedAt, lead, sides } of conversations) {
    out.line(
      styled("yellow", id.padEnd(idWidth)),
      styled("cyan", status.padEnd(statusWidth)),
      `${minuteOf(updatedAt)}  ${lead}`,
    );
    for (const { latest, lead: theirs } of sides) {
      const side = ` ${oneLine(latest.author.name)}, ${latest.id}: ${theirs}`;
      out.line("  ", styled("red", "unreconciled"), side);
    }
  }
}

function summary(conversation: Conversation): object {
  const { id, title, mode, updatedAt, base, sides } = conversation;
  return { id, title, mode, updatedAt, base, ...brief(conversation), sides: sides.map(brief) };
}

function brief({ status, lead, latest, items }: Standing): object {
  return {
    status,
    lead,
    checkpoint: latest.id,
    author: latest.author,
    items: items.map(({ subject, state, detail, inferred }) =>
      defined({ subject, state, detail, inferred }),
    ),
  };
}
