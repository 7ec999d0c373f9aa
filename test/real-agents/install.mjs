import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

/** Each is its makers' own package. */
export const PACKAGES = {
  claude: { name: "@anthropic-ai/claude-code", version: "2.1.358", needsScript: true },
  codex: { name: "@openai/codex", version: "0.177.3" },
  gemini: { name: "@google/gemini-cli", version: "0.72.0" },
  copilot: { name: "@github/copilot", version: "1.0.102" },
  opencode: { name: "opencode-ai", version: "1.19.5", needsScript: true },
  pi: { name: "@mariozechner/pi-coding-agent", version: "0.73.1" },
};

const packages = Object.values(PACKAGES);
const dependencies = Object.fromEntries(packages.map(({ name, version }) => [name, version]));

/** Returns the folder of the agents' programs, and installs them first unless they are there. */
export function installAgents(env = process.env) {
  const prefix = resolve(env.AGENTS_PREFIX || cacheFolder(env));
  if (!holdsPinnedVersions(prefix)) install(prefix, env);
  return join(prefix, "node_modules", ".bin");
}

function cacheFolder(env) {
  const pins = createHash("sha1").update(JSON.stringify(dependencies)).digest("hex").slice(0, 12);
  return join(env.XDG_CACHE_HOME || join(homedir(), ".cache"), "git-checkpoint-agents", pins);
}

function holdsPinnedVersions(prefix) {
  return packages.every(({ name, version }) => {
    const manifest = join(prefix, "node_modules", name, "package.json");
    return existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version === version;
  });
}

/** The folder gets its name last, so that an interrupted install is never taken for a whole one. */
function install(prefix, env) {
  if (existsSync(prefix) && readdirSync(prefix).length > 0) {
    throw new Error(
      `'${prefix}' does not hold the pinned agents: remove it, or name another folder`,
    );
  }
  console.log(`Installing the agents in ${prefix}`);
  mkdirSync(dirname(prefix), { recursive: true });
  const draft = mkdtempSync(`${prefix}.partial-`);
  const npm = (...args) =>
    execFileSync("npm", [...args, "--prefix", draft, "--loglevel=error"], {
      cwd: draft,
      env,
      stdio: "inherit",
    });
  try {
    const scripted = packages.filter(({ needsScript }) => needsScript).map(({ name }) => name);
    const allowScripts = Object.fromEntries(scripted.map((name) => [name, true]));
    writeFileSync(join(draft, "package.json"), JSON.stringify({ dependencies, allowScripts }));
    // Two scripts put a native program in place. No other package's script is run.
    npm("install", "--ignore-scripts", "--no-audit", "--no-fund");
    npm("rebuild", "--ignore-scripts=false", ...scripted);
    renameSync(draft, prefix);
  } catch (error) {
    // Another run may have finished the same install first.
    if (!holdsPinnedVersions(prefix)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
