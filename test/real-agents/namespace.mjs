import { spawnSync } from "node:child_process";
import { networkInterfaces } from "node:os";

/** Runs a program in a new network namespace that has only loopback, with exactly `options.env`. */
export function runOffline(command, options) {
  // Anyone but root needs a user namespace to own the network namespace.
  const flags = process.getuid?.() === 0 ? ["--net"] : ["--net", "--map-root-user"];
  const script = 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"';
  return spawnSync("unshare", [...flags, "sh", "-c", script, "sh", ...command], options);
}

/** Why no such namespace can be made here, or undefined if one can. */
export function namespaceObstacle(env) {
  const { error, status, stderr } = runOffline(["true"], { env, encoding: "utf8" });
  if (error) return error.code === "ENOENT" ? "there is no unshare" : error.message;
  return status === 0 ? undefined : stderr.trim();
}

/** Throws unless this process is cut off from every network. */
export function assertOffline() {
  if (Object.keys(networkInterfaces()).join() !== "lo" || !process.env.AGENT_PROGRAMS) {
    throw new Error("real agents run only in the namespace that 'npm run test:agents' makes");
  }
}
