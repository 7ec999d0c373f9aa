import { truncate } from "../support/text.js";
import type { RefMove } from "./refs.js";
import type { Repository } from "./repository.js";
import { gitComplaint, LOCK_EXISTS, type Environment, type GitResult } from "./run.js";

// Git is given a remote of our own making with the same URL. So the user's refspecs, mirror setting,
// extra push URLs and partial-clone filter, all meant for code, do not apply. No local ref moves.
const ALIAS = "git-checkpoint-transport";
const INHERITED = ["proxy", "proxyAuthMethod", "uploadpack", "receivepack", "vcs"];
const SETTINGS = [
  "push.pushOption=",
  "push.negotiate=false",
  "push.autoSetupRemote=false",
  "fetch.writeCommitGraph=false",
  // In a quarantine our own repository is an alternate, all of whose refs git would tell the remote.
  "core.alternateRefsPrefixes=refs/heads/",
];

const LOGIN_REFUSED =
  /Authentication failed|could not read (Username|Password)|Permission (denied \(|to .* denied)|error: 40[13]|HTTP 40[13]|Access denied|Host key verification failed/i;

// Hosts word it in many ways. A missing Signed-off-by line is another matter.
const WANTS_SIGNATURES = /^remote: .*\b(unsigned|signed(?![- ]off)|signatures?|signing)\b.*/im;

export interface Connection {
  /** The configured remote whose proxy and helper settings apply, if there is one of this name. */
  name: string;
  url: string;
  /** True when `pushInsteadOf` made the URL, so that git must not rewrite it again. */
  rewritten?: boolean;
  /** Git is stopped after this long without output. */
  stallMs: number;
  /** Git never prompts, and prints no progress, which would keep putting off `stallMs`. */
  unattended: boolean;
}

/** The message is git's or the remote's own words, and may hold a URL with credentials. */
export class TransferFailed extends Error {
  constructor(
    readonly kind: "stalled" | "rejected" | "locked" | "unsigned" | "login" | "other",
    message = "",
  ) {
    super(message);
  }
}

/** The remote's refs under some prefixes, with their object ids. */
export async function listRemoteRefs(
  repo: Repository,
  connection: Connection,
  prefixes: readonly string[],
): Promise<Map<string, string>> {
  const patterns = prefixes.map((prefix) => `${prefix}*`);
  const listing = await run(repo, connection, ["ls-remote", "--refs", ALIAS, ...patterns]);
  const refs = new Map<string, string>();
  for (const line of listing.split("\n")) {
    const [oid = "", ref = ""] = line.split("\t");
    if (prefixes.some((prefix) => ref.startsWith(prefix))) refs.set(ref, oid);
  }
  return refs;
}

/** Brings in the objects of some refs. The remote learns only of our refs under `knownPrefix`. */
export async function fetchObjects(
  repo: Repository,
  connection: Connection,
  refs: readonly string[],
  knownPrefix: string,
): Promise<void> {
  const options = [
    ...["--no-tags", "--no-prune", "--no-recurse-submodules", "--no-auto-gc"],
    ...["--no-write-fetch-head", "--stdin", progress(connection)],
    `--negotiation-tip=${knownPrefix}*`,
  ];
  const input = refs.map((ref) => `${ref}\n`).join("");
  await run(repo, connection, ["fetch", ...options, ALIAS], input);
}

/** Moves or deletes some of the remote's refs, each provided that it is still at `from`. */
export async function pushRefs(
  repo: Repository,
  connection: Connection,
  moves: readonly RefMove[],
): Promise<void> {
  const options = [
    ...["--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"],
    ...moves.map(({ ref, from }) => `--force-with-lease=${ref}:${from ?? ""}`),
    ...[progress(connection), ...signing(repo)],
  ];
  const refspecs = moves.map(({ ref, to }) => `${to ?? ""}:${ref}`);
  await run(repo, connection, ["push", ...options, ALIAS, ...refspecs]);
}

const progress = ({ unattended }: Connection): string =>
  unattended ? "--no-progress" : "--progress";

/** `push.gpgSign` is set for the code's remote. This one may not take a signed push. */
function signing({ config }: Repository): string[] {
  if (config.text("push.gpgSign")?.toLowerCase() === "if-asked") return [];
  return config.boolean("push.gpgSign", false) ? ["--signed=if-asked"] : [];
}

async function run(
  repo: Repository,
  { name, url, rewritten, stallMs, unattended }: Connection,
  args: string[],
  input?: string,
): Promise<string> {
  const inherited = INHERITED.flatMap((setting) =>
    repo.config.all(`remote.${name}.${setting}`).map((value) => `${setting}=${value}`),
  );
  const alias = [`url=${url}`, `pushurl=${url}`, ...inherited];
  // The longest match wins, so this keeps `insteadOf` from undoing `pushInsteadOf`.
  const pinned = rewritten && !url.includes("=") ? [`url.${url}.insteadOf=${url}`] : [];
  // This ends git's HTTP helper, which outlives a git that was stopped.
  const lowSpeed = ["http.lowSpeedLimit=1", `http.lowSpeedTime=${Math.ceil(stallMs / 1000) + 1}`];
  const result = await repo.tryGit(args, {
    input,
    stallMs,
    config: [
      ...SETTINGS,
      ...lowSpeed,
      ...pinned,
      ...alias.map((each) => `remote.${ALIAS}.${each}`),
    ],
    // ssh prompts on the terminal itself, whatever git is told, unless it has none.
    detached: unattended,
    env: unattended ? withoutPrompts(repo) : {},
  });
  if (result.status !== 0) throw failureOf(result);
  return result.stdout.toString();
}

function withoutPrompts({ env }: Repository): Environment {
  return {
    GIT_TERMINAL_PROMPT: "0",
    GCM_INTERACTIVE: "never",
    // With no terminal ssh would open a window instead. A user who set this has a program for it.
    SSH_ASKPASS_REQUIRE: env.SSH_ASKPASS_REQUIRE ?? "never",
  };
}

function failureOf(result: GitResult): TransferFailed {
  if (result.stalled) return new TransferFailed("stalled");
  const rejection = /^!\t.*\t\[(?:remote )?rejected\] \((.*)\)$/m.exec(result.stdout.toString());
  if (rejection) {
    const demand = WANTS_SIGNATURES.exec(`${result.stderr}\nremote: ${rejection[1]}`)?.[0];
    if (demand) return new TransferFailed("unsigned", truncate(demand.slice(8).trim(), 400));
    const lockFile = LOCK_EXISTS.exec(`${result.stderr}\n${rejection[1]}`)?.[1];
    if (lockFile) return new TransferFailed("locked", truncate(lockFile, 400));
    const said = [...result.stderr.matchAll(/^remote: (?!Resolving|Processing)(.*\S)/gm)];
    const words = [rejection[1], ...said.slice(0, 3).map((line) => line[1])].join("; ");
    return new TransferFailed("rejected", truncate(words, 400));
  }
  const complaint = gitComplaint(result);
  const login = LOGIN_REFUSED.exec(result.stderr)?.[0];
  if (login === undefined) return new TransferFailed("other", complaint);
  const cause = complaint.includes(login) ? complaint : `the login was refused; ${complaint}`;
  return new TransferFailed("login", cause);
}
