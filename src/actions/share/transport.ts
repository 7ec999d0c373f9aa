import type { Repository } from "../../git/repository.js";
import { gitComplaint, type Environment, type GitResult } from "../../git/run.js";
import { PULLED_REFS, SHARED_REFS } from "../../log/refs.js";
import { UserError } from "../../support/errors.js";
import { plural, truncate } from "../../support/text.js";
import { withoutCredentials, type Remote } from "./remote.js";

// Git is given a remote of our own making with the same URL. So the user's refspecs, mirror setting,
// extra push URLs and partial-clone filter, all meant for code, do not apply.
const ALIAS = "git-checkpoint-transport";
const INHERITED = ["proxy", "proxyAuthMethod", "uploadpack", "receivepack", "vcs"];
const SETTINGS = [
  "push.pushOption=",
  "push.negotiate=false",
  "push.autoSetupRemote=false",
  "fetch.writeCommitGraph=false",
];

const LOGIN_REFUSED =
  /Authentication failed|could not read (Username|Password)|Permission (denied \(|to .* denied)|error: 40[13]|HTTP 40[13]|Access denied|Host key verification failed/i;

export class RemoteError extends UserError {
  constructor(
    message: string,
    hint: string,
    /** `rejected` when the remote answered and said no; `final` when asking again is pointless. */
    readonly outcome: "rejected" | "broken" | "final",
  ) {
    super(message, { hint });
  }
}

/** Talks to one remote through git's own transport. No local ref moves. */
export class Transport {
  constructor(
    private readonly repo: Repository,
    readonly remote: Remote,
    /** On the clock of `performance.now`. With one, git never prompts. */
    private readonly deadline = Infinity,
  ) {}

  /** The tip of each author's shared ref, by author key. */
  async list(): Promise<Map<string, string>> {
    const result = await this.run(["ls-remote", "--refs", ALIAS, `${SHARED_REFS}*`]);
    if (result.status !== 0) throw this.failure("reach", result);
    const tips = new Map<string, string>();
    for (const line of result.stdout.toString().split("\n")) {
      const [oid = "", ref = ""] = line.split("\t");
      if (!ref.startsWith(SHARED_REFS)) continue;
      const authorKey = ref.slice(SHARED_REFS.length);
      if (isAuthorKey(authorKey)) tips.set(authorKey, oid);
      else
        this.repo.reporter.warn(
          `skipped '${truncate(ref, 100)}': it is not named by an author key`,
        );
    }
    return tips;
  }

  /** Brings in the objects of some authors' refs. */
  async fetch(authorKeys: readonly string[]): Promise<void> {
    const options = [
      ...["--no-tags", "--no-prune", "--no-recurse-submodules", "--no-auto-gc"],
      ...["--no-write-fetch-head", "--stdin", this.progress()],
      // Otherwise git would tell the remote the hashes of the private log.
      `--negotiation-tip=${PULLED_REFS}${this.remote.name}/*`,
    ];
    const input = authorKeys.map((key) => `${SHARED_REFS}${key}\n`).join("");
    const result = await this.run(["fetch", ...options, ALIAS], input);
    if (result.status !== 0) throw this.failure("fetch from", result);
  }

  /** Moves an author's ref, provided that it is still at `from`. */
  async push(authorKey: string, from: string | null, to: string): Promise<void> {
    const ref = SHARED_REFS + authorKey;
    const options = [
      ...["--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"],
      ...[`--force-with-lease=${ref}:${from ?? ""}`, this.progress(), ...this.signing()],
    ];
    const result = await this.run(["push", ...options, ALIAS, `${to}:${ref}`]);
    if (result.status !== 0) throw this.failure("push to", result);
  }

  /** `push.gpgSign` is set for the code's remote. This one may not take a signed push. */
  private signing(): string[] {
    const { config } = this.repo;
    if (config.text("push.gpgSign")?.toLowerCase() === "if-asked") return [];
    return config.boolean("push.gpgSign", false) ? ["--signed=if-asked"] : [];
  }

  /** Progress shows that a long transfer is alive. Against a deadline, it must not buy time. */
  private progress(): string {
    return this.deadline === Infinity ? "--progress" : "--no-progress";
  }

  private patienceMs(): number {
    const seconds = this.repo.config.number("checkpoint.timeout", 30) || Infinity;
    return Math.max(1, Math.min(seconds * 1000, this.deadline - performance.now(), 2 ** 30));
  }

  private run(args: string[], input?: string): Promise<GitResult> {
    const { name, url, rewritten } = this.remote;
    const inherited = INHERITED.flatMap((setting) =>
      this.repo.config.all(`remote.${name}.${setting}`).map((value) => `${setting}=${value}`),
    );
    const alias = [`url=${url}`, `pushurl=${url}`, ...inherited];
    // The longest match wins, so this keeps `insteadOf` from undoing `pushInsteadOf`.
    const pinned = rewritten && !url.includes("=") ? [`url.${url}.insteadOf=${url}`] : [];
    const unattended = this.deadline < Infinity;
    const stallMs = this.patienceMs();
    // This ends git's HTTP helper, which outlives a git that was stopped.
    const lowSpeed = ["http.lowSpeedLimit=1", `http.lowSpeedTime=${Math.ceil(stallMs / 1000) + 1}`];
    return this.repo.tryGit(args, {
      input,
      stallMs,
      config: [
        ...SETTINGS,
        ...lowSpeed,
        ...pinned,
        ...alias.map((setting) => `remote.${ALIAS}.${setting}`),
      ],
      // ssh prompts on the terminal itself, whatever git is told, unless it has none.
      detached: unattended,
      env: unattended ? this.withoutPrompts() : {},
    });
  }

  private withoutPrompts(): Environment {
    return {
      GIT_TERMINAL_PROMPT: "0",
      GCM_INTERACTIVE: "never",
      // With no terminal ssh would open a window instead. A user who set this has a program for it.
      SSH_ASKPASS_REQUIRE: this.repo.env.SSH_ASKPASS_REQUIRE ?? "never",
    };
  }

  private failure(action: string, result: GitResult): RemoteError {
    const fail = (cause: string, hint: string, outcome: RemoteError["outcome"]): RemoteError =>
      new RemoteError(
        `cannot ${action} '${this.remote.label}': ${withoutCredentials(cause)}`,
        hint,
        outcome,
      );
    if (result.stalled) {
      if (this.deadline < Infinity) return fail("it did not answer in time", "try again", "final");
      const silence = plural(this.patienceMs() / 1000, "second");
      return fail(
        `timed out after ${silence} of silence`,
        "try again, or raise checkpoint.timeout",
        "final",
      );
    }
    const rejection = /^!\t.*\t\[(?:remote )?rejected\] \((.*)\)$/m.exec(result.stdout.toString());
    if (rejection) {
      const said = [...result.stderr.matchAll(/^remote: (?!Resolving|Processing)(.*\S)/gm)];
      const words = [rejection[1], ...said.slice(0, 3).map((line) => line[1])].join("; ");
      const hint = `check that the remote lets you write under ${SHARED_REFS}`;
      return fail(truncate(words, 400), hint, "rejected");
    }
    const complaint = gitComplaint(result);
    const login = LOGIN_REFUSED.exec(result.stderr)?.[0];
    if (login === undefined) return fail(complaint, "check the remote and try again", "broken");
    const cause = complaint.includes(login) ? complaint : `the login was refused; ${complaint}`;
    return fail(cause, "check your credentials and your access to it", "final");
  }
}

/** Lower case only, since two names that differ in case are one file on some systems. */
export function isAuthorKey(text: string): boolean {
  return /^[a-z\d][a-z\d_-]{0,63}$/.test(text);
}
