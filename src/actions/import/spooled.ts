import type { CommitDraft } from "../../git/commit-chain.js";
import { Spool } from "../../support/spool.js";
import type { Workspace } from "../../support/workspace.js";
import type { Checked } from "./candidate.js";
import type { Caveat, Taken } from "./plan.js";

type Header = [taken: Taken, caveat: Caveat | null];
type DraftHeader = [subject: string, signature: string, files: [name: string, size: number][]];

/** Keeps entries on disk between their check and their write, however many there are. */
export class SpooledCandidates {
  private readonly headers: Spool;
  private readonly drafts: Spool;

  constructor(workspace: Workspace) {
    [this.headers, this.drafts] = [new Spool(workspace), new Spool(workspace)];
  }

  get length(): number {
    return this.headers.length;
  }

  /** Returns its place. */
  add(candidate: Checked): number {
    const { taken, caveat } = candidate;
    const { subject, signature, files } = candidate.draft();
    const header: DraftHeader = [
      subject,
      signature,
      files.map(([name, { length }]) => [name, length]),
    ];
    this.drafts.add(Buffer.from(`${JSON.stringify(header)}\n`), ...files.map(([, bytes]) => bytes));
    return this.headers.add(Buffer.from(JSON.stringify([taken, caveat ?? null] satisfies Header)));
  }

  at(place: number): Checked {
    const [taken, caveat] = JSON.parse(this.headers.read(place).toString()) as Header;
    return { id: taken.id, taken, caveat: caveat ?? undefined, draft: () => this.draftAt(place) };
  }

  private draftAt(place: number): CommitDraft {
    const bytes = this.drafts.read(place);
    let at = bytes.indexOf("\n") + 1;
    const [subject, signature, sizes] = JSON.parse(bytes.toString("utf8", 0, at)) as DraftHeader;
    const files = sizes.map(([name, size]) => [name, bytes.subarray(at, (at += size))] as const);
    return { subject, signature, files };
  }
}
