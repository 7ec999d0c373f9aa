import { isBrokenRef, mendBrokenRef } from "../../git/broken-refs.js";
import { listRefs } from "../../git/refs.js";
import type { Repository } from "../../git/repository.js";
import { dismissLostTip, lostTips, mendLogRef } from "../../log/last-tip.js";
import { LOG_REF, NOTES_REF, originOf, PULLED_REFS } from "../../log/refs.js";
import { storePath } from "../../stores/paths.js";
import { plural } from "../../support/text.js";
import { emptyObjects } from "./empty-objects.js";
import { byFix, type Checked, type Observed } from "./finding.js";
import { inspectChain, type Fault } from "./inspect-chain.js";
import { filesUnder } from "./ref-files.js";
import { recoverChain, repairLog } from "./repair.js";

export async function checkLog(repo: Repository): Promise<Checked> {
  // Nothing else can be judged until git can read the refs.
  const found = brokenRefs(repo);
  if (found.length > 0) return { summary: "", found };
  const fix = (): Promise<void> => repairLog(repo);
  let [own, pulled] = [0, 0];
  const refs = await listRefs(repo, LOG_REF, PULLED_REFS);
  for (const [ref, tip] of refs) {
    const { commits, faults } = await inspectChain(repo, ref, tip);
    if (ref === LOG_REF) own = commits.length;
    else pulled += commits.length;
    for (const fault of faults) {
      const { kind, message } = fault;
      if (kind === "newer") found.push({ message, remedy: "upgrade git-checkpoint to read it" });
      else if (ref === LOG_REF) found.push({ message, remedy: ownRemedy(repo, fault), fix });
      else found.push(pulledFault(ref, fault));
    }
  }
  for (const tip of await lostTips(repo)) {
    if (tip !== refs.get(LOG_REF)) found.push(await vanished(repo, tip));
  }
  found.push(...(await emptyObjects(repo)).others.map(emptyFile));
  return { summary: plural(own, "record") + (pulled ? `, and ${pulled} pulled` : ""), found };
}

function brokenRefs(repo: Repository): Observed[] {
  return [...filesUnder(repo, "refs/checkpoints"), NOTES_REF]
    .filter((ref) => !ref.endsWith(".lock") && isBrokenRef(repo, ref))
    .map((ref) => ({
      message: `the file of ${ref} is empty or garbled`,
      remedy: byFix("put back its last value"),
      fix: () => (ref === LOG_REF ? mendLogRef(repo) : mendBrokenRef(repo, ref)),
    }));
}

function emptyFile(path: string): Observed {
  return {
    message: `the object file ${path} is empty`,
    harmless: true,
    remedy: "delete it, then run 'git fsck' to learn whether anything needs it",
  };
}

function ownRemedy(repo: Repository, { kind }: Fault): string {
  if (kind === "merge") return byFix("put the records of both sides in one chain");
  if (kind === "misnamed") return byFix("rename it");
  if (kind === "incomplete") return byFix("keep the record without that file");
  const folder = storePath(repo, "damaged");
  return byFix(`rebuild the chain without it; anything left of it goes to ${folder}`);
}

function pulledFault(ref: string, { kind, message }: Fault): Observed {
  const remote = originOf(ref)?.remote ?? "";
  const isOurCopy = kind === "lost" || kind === "incomplete";
  return {
    message: `${ref}: ${message}`,
    harmless: !isOurCopy,
    remedy: isOurCopy
      ? `run 'git update-ref -d ${ref}', then 'git checkpoint pull ${remote}'`
      : "it is passed over; only its author can mend it",
  };
}

async function vanished(repo: Repository, tip: string): Promise<Observed> {
  const message = `the log ${LOG_REF} vanished at ${tip}`;
  if (await repo.objects.resolve(tip)) {
    return { message, remedy: byFix("bring its records back"), fix: () => recoverChain(repo, tip) };
  }
  return {
    message: `${message}, and git has pruned it since`,
    remedy: `import a backup if you have one, and ${byFix("stop reporting it")}`,
    fix: () => dismissLostTip(repo, tip),
  };
}
