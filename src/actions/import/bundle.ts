import { unpackBundle } from "../../git/bundles.js";
import { readIncoming } from "../../log/merge.js";
import { FILES_REFS, LOG_REF } from "../../log/refs.js";
import { UsageError, UserError } from "../../support/errors.js";
import { noteImported, takeBundledFiles } from "../share/files/bundled.js";
import { filesRefsIn } from "../share/files/refs.js";
import type { Job, Plan, Reader, SourceFile } from "./plan.js";
import { readRange } from "./source.js";

export interface BundleHeader {
  objectFormat: "sha1" | "sha256";
  /** True when it needs commits that it does not hold. */
  partial: boolean;
  refs: Map<string, string>;
}

const MAX_HEADER_BYTES = 2 ** 24;

export const bundleReader: Reader = { recognises: isBundle, onlyWhenNamed: true, plan: planBundle };

export function isBundle(file: SourceFile): boolean {
  return /^# v\d git bundle/.test(readRange(file, 0, 16).toString("latin1"));
}

export function readBundleHeader(file: SourceFile): BundleHeader {
  const bytes = readRange(file, 0, MAX_HEADER_BYTES);
  const end = bytes.indexOf("\n\n");
  if (end < 0) throw damaged(file, "its header has no end");
  const lines = bytes.toString("utf8", 0, end).split("\n");
  const refs = lines.map((line) => /^([0-9a-f]{40,64}) (.+)$/.exec(line));
  return {
    objectFormat: lines.includes("@object-format=sha256") ? "sha256" : "sha1",
    partial: lines.some((line) => line.startsWith("-")),
    refs: new Map(refs.flatMap((ref) => (ref ? [[ref[2] ?? "", ref[1] ?? ""] as const] : []))),
  };
}

/** Unpacks it elsewhere, so that only the records which the log lacks reach the repository. */
export async function planBundle(job: Job, file: SourceFile): Promise<Plan> {
  if (job.options.private !== undefined) {
    throw new UsageError(`the records in the bundle ${file.label} are copied unchanged`, {
      hint: "import it without --private or --no-private",
    });
  }
  const { objectFormat, partial, refs } = readBundleHeader(file);
  const tip = refs.get(LOG_REF);
  if (!tip) {
    throw new UserError(`the bundle ${file.label} does not hold '${LOG_REF}'`, {
      hint: "make one with 'git checkpoint export'",
    });
  }
  if (partial) {
    throw new UserError(`the bundle ${file.label} holds only part of a history`, {
      hint: "make a whole one with 'git checkpoint export'",
    });
  }
  const bundle = { path: file.path, objectFormat };
  const { unpacked, complaint } = await unpackBundle(job.repo, bundle, job.workspace.newPath());
  if (complaint !== undefined) throw damaged(file, complaint);
  if (!(await unpacked.objects.resolve(tip))) throw damaged(file, "its log is missing");
  const candidates = await readIncoming(unpacked, LOG_REF, tip);
  const files = filesRefsIn(refs).filter((ref) => candidates.some(({ id }) => id === ref.id));
  const {
    repo,
    options: { dryRun = false },
  } = job;
  return {
    format: "bundle",
    candidates,
    passedOver: otherRefs(refs).map((what) => ({ what, reason: "not the log" })),
    async finish(added) {
      if (!dryRun) await noteImported(repo, added);
      return takeBundledFiles(repo, unpacked, files, dryRun);
    },
  };
}

/** The refs of a bundle that `export` did not put there. */
export const otherRefs = (refs: BundleHeader["refs"]): string[] =>
  [...refs.keys()].filter((ref) => ref !== LOG_REF && !ref.startsWith(FILES_REFS));

function damaged({ label }: SourceFile, detail: string): UserError {
  return new UserError(`cannot unpack the bundle ${label}: ${detail}`, {
    hint: "if it was cut short or converted as text, copy or export it again",
  });
}
