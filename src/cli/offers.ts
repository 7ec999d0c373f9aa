import { listDecisions } from "../actions/resume/decisions.js";
import { openSteps } from "../actions/save/steps.js";
import type { ItemKind } from "../entry/items.js";
import { branchesByRecency, remoteNames } from "../git/branches.js";
import { currentBranch } from "../git/head.js";
import type { Repository } from "../git/repository.js";
import { key } from "../log/keys.js";
import { openLog } from "../log/log.js";
import { collect, uniqueBy } from "../support/lists.js";
import { recentConversationIds } from "../threads/conversations/read.js";
import { wordsOf } from "../threads/named.js";
import type { Command, Described } from "./command.js";

// What completion offers from the repository. Each offer comes with words that tell it apart.

export type Source = (repo: Repository) => Promise<Described[]>;

const MAX_IDS = 30;
const MAX_OFFERS = 200;

const ids: Source = async (repo) =>
  (await (await openLog(repo)).list({ limit: MAX_IDS })).map(({ id, title }) => [id, title]);

const conversations: Source = async (repo) =>
  (await recentConversationIds(await openLog(repo), [])).map((id) => [id, "conversation"]);

const remotes: Source = (repo) =>
  Promise.resolve(remoteNames(repo).map((name) => [name, "remote"]));

/** The local branches, and those that only teammates' checkpoints name. */
const branches: Source = async (repo) => {
  const [local, pulled] = await Promise.all([
    branchesByRecency(repo),
    (await openLog(repo)).list({ keys: [key.pulled], limit: MAX_OFFERS }),
  ]);
  const names = [
    ...local.map(({ name }) => name),
    ...pulled.flatMap(({ git }) => git?.branch ?? []),
  ];
  return names.map((name) => [name, "branch"]);
};

const handles =
  (wanted?: ItemKind): Source =>
  async (repo) =>
    (await collect(listDecisions(repo, { limit: MAX_OFFERS }))).flatMap(({ kind, handle, text }) =>
      handle && (wanted ?? kind) === kind ? [[handle, text] as const] : [],
    );

/** For each open step, its longest word that no other has. */
const steps: Source = async (repo) => {
  const open = await openSteps(await openLog(repo), { branch: await currentBranch(repo) });
  return open.flatMap((step) => {
    const others = open.flatMap((other) => (other === step ? [] : wordsOf(other.text)));
    const own = wordsOf(step.text).filter((word) => !others.includes(word));
    const [word] = own.sort((a, b) => b.length - a.length);
    return word ? [[word, step.text] as const] : [];
  });
};

const both =
  (...sources: Source[]): Source =>
  async (repo) =>
    (await Promise.all(sources.map((source) => source(repo)))).flat();

/** By a flag's name, or else by the placeholder that help shows. */
const SOURCES: Record<string, Source> = {
  resolve: handles("question"),
  supersede: handles("decision"),
  retire: handles(),
  done: steps,
  abandon: steps,
  conversation: conversations,
  branch: branches,
  "<ref>": branches,
  "<branch>": branches,
  "<range>": branches,
  "<remote>": remotes,
  "<id>": both(conversations, ids),
  "<id|absent>": ids,
};

const sourceNamed = (name = ""): Source | undefined =>
  Object.hasOwn(SOURCES, name) ? SOURCES[name] : undefined;

export function sourceForFlag(name: string, placeholder: string | undefined): Source | undefined {
  return sourceNamed(name) ?? sourceNamed(placeholder);
}

/** For a command's first word. Only a command that changes a checkpoint needs its very id. */
export function sourceForWord({ usage: [form = ""] }: Command): Source | undefined {
  if (form.startsWith("<id>")) return ids;
  const [placeholder] =
    /(?<=^\[|\[<conversation>\|)<(id|remote)>|(?<=\[)<range>(?=\]$)/.exec(form) ?? [];
  return sourceNamed(placeholder);
}

/** A shell would split or expand any other name, and a teammate may have chosen it. */
const isPlainWord = (word: string): boolean => /^[\p{L}\p{N}_][\p{L}\p{N}_.@+/-]*$/u.test(word);

export async function offersFrom(source: Source, repo: Repository): Promise<Described[]> {
  return uniqueBy(await source(repo), ([word]) => word).filter(([word]) => isPlainWord(word));
}
