import { resolve } from "node:path";
import type { Repository } from "../../git/repository.js";
import { mainCheckout } from "../../git/worktrees.js";
import { openLog } from "../../log/log.js";
import { createRedactor } from "../../redaction/redactor.js";
import type { CommonOptions, Outcome } from "../format.js";
import { Catalog } from "./catalog.js";
import { withWriteLock } from "./lock.js";
import { conversationPath, INDEX_FILE } from "./paths.js";
import { Plan } from "./plan.js";
import { requireNoMarker } from "./recovery.js";
import { Refusal } from "./refusal.js";
import { commitChanges } from "./transaction.js";
import { openTree, Tree } from "./tree.js";
import { describeFinding, validateTree } from "./validate/tree.js";

/** Brings the conversation files in line with the log, as one transaction. */
export async function renderConversations(
  repo: Repository,
  { output, check, stdout }: CommonOptions,
): Promise<Outcome> {
  // A linked worktree may be thrown away, so the files go in the main checkout.
  const project = await mainCheckout(repo);
  const place =
    output === undefined
      ? openTree(repo, project)
      : new Tree(project, resolve(repo.layout.cwd, output));
  const planFor = async (tree: Tree): Promise<Plan> => {
    requireNoMarker(tree);
    const catalog = await Catalog.open(await openLog(repo), tree);
    return new Plan(tree, catalog, createRedactor(repo), repo.layout.cwd);
  };
  // Taking the lock would create the root, though there is nothing to put in it.
  const isUnused = !place.stat("") && (await openLog(repo)).names("conversation").length === 0;
  if (check || stdout || isUnused) return report(await planFor(place), stdout);
  return withWriteLock(place, async (tree) => {
    const plan = await planFor(tree);
    if (plan.changes.size === 0) return report(plan);
    const warnings = validatePlan(plan);
    const { leftovers } = await commitChanges(tree, plan.changes);
    for (const warning of [...warnings, ...leftovers]) repo.reporter.warn(warning);
    return report(plan);
  });
}

/** Returns warnings. A fault in someone else's document is one, so that it blocks no other file. */
function validatePlan({ result, ids, generated, changes }: Plan): string[] {
  const findings = ids.length > 0 ? validateTree(result, { conversations: ids }) : [];
  const fault = findings.find(({ level, path }) => level === "error" && generated.has(path));
  if (fault) {
    throw new Refusal("failed", `a file would be invalid: ${describeFinding(result, fault)}`, {
      hint: "nothing was written; please report this",
    });
  }
  return findings
    .filter(({ level, path }) => level === "error" || changes.has(path))
    .map(({ path, message }) => `'${result.label(path)}': ${message}`);
}

function report({ result, changes, ids }: Plan, withContent = false): Outcome {
  const paths = (removed: boolean): string[] =>
    [...changes].flatMap(([path, text]) =>
      (text === null) === removed ? result.absolute(path) : [],
    );
  const shown = ids.length > 0 ? [INDEX_FILE, ...ids.map(conversationPath)] : [];
  const content = (): Buffer => Buffer.from(shown.map((path) => result.text(path)).join("\n"));
  return {
    path: result.root,
    changed: changes.size > 0,
    files: paths(false),
    removed: paths(true),
    content: withContent ? content() : undefined,
  };
}
