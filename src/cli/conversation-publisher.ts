import * as publisher from "../actions/conversation/publisher.js";
import { invalid, MAX_REQUEST_BYTES } from "../actions/conversation/request.js";
import { statOf } from "../formats/conversations/tree.js";
import { mainCheckout } from "../git/worktrees.js";
import { errorText, EXIT, UsageError } from "../support/errors.js";
import { isObject } from "../support/json.js";
import type { Context } from "./context.js";

interface PublisherFlags {
  conversation?: string[];
  request?: string;
  wait?: string;
}

/** Runs `snapshot`, `publish` or `recover`. Whatever goes wrong but usage is answered in JSON. */
export async function runPublisher(
  context: Context,
  action: string,
  project: string | undefined,
  { conversation = [], request = "-", wait = "30" }: PublisherFlags,
): Promise<number> {
  if (!/^\d*\.?\d+$/.test(wait)) {
    throw new UsageError(`'${wait}' is not a value of '--wait'`, {
      hint: "give a number of seconds",
    });
  }
  const run = async (): Promise<publisher.PublisherAnswer> => {
    const repo = await context.repo({ cwd: project });
    const options = {
      project: project === undefined ? await mainCheckout(repo) : repo.layout.cwd,
      waitSeconds: Number(wait),
    };
    if (action === "snapshot") return publisher.snapshotConversations(repo, conversation, options);
    if (action === "recover") return publisher.recoverConversations(repo, options);
    return publisher.publishConversations(repo, readRequest(context, request), options);
  };
  const answer = await run().catch(publisher.failureAnswer);
  context.out.json(withSortedKeys(answer));
  return publisher.succeeded(answer) ? EXIT.ok : EXIT.negative;
}

function readRequest(context: Context, file: string): Buffer {
  if (file !== "-" && !statOf(file)?.isFile()) {
    invalid(`the request '${file}' must be a regular file, and not a symbolic link`);
  }
  try {
    return context.read(file, MAX_REQUEST_BYTES);
  } catch (error) {
    return invalid(errorText(error));
  }
}

function withSortedKeys(value: unknown): unknown {
  if (!isObject(value)) return value;
  const names = Object.keys(value).sort();
  return Object.fromEntries(names.map((name) => [name, withSortedKeys(value[name])]));
}
