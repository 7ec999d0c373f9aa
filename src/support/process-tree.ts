import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { tryReadText } from "./files.js";
import { groupBy } from "./lists.js";
import { programPath } from "./programs.js";

interface Running {
  pid: number;
  parent: number;
}

/** Asks a child of ours and all that it started to end. A prompt then restores the terminal. */
export function endProcessTree(root: number): void {
  if (process.platform === "win32") {
    const args = ["/pid", String(root), "/t", "/f"];
    return void spawnSync(programPath("taskkill", process.env), args, { windowsHide: true });
  }
  const children = groupBy(listProcesses(), ({ parent }) => parent);
  const tree = new Set([root]);
  for (const member of tree) for (const { pid } of children.get(member) ?? []) tree.add(pid);
  for (const pid of tree) {
    try {
      process.kill(pid);
    } catch {
      // It has ended by itself.
    }
  }
}

function listProcesses(): Running[] {
  // Small containers have no `ps`, and other systems have no /proc.
  const lines = process.platform === "linux" ? linesFromProc() : linesFromPs();
  return lines.flatMap((line) => {
    const [, pid, parent] = /^\s*(\d+)\s+(?:\([^]*\) \S )?(\d+)/.exec(line) ?? [];
    return pid ? { pid: Number(pid), parent: Number(parent) } : [];
  });
}

function linesFromProc(): string[] {
  try {
    const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
    return pids.flatMap((pid) => tryReadText(`/proc/${pid}/stat`, "latin1") ?? []);
  } catch {
    return [];
  }
}

function linesFromPs(): string[] {
  return String(spawnSync("ps", ["-A", "-o", "pid=", "-o", "ppid="]).stdout).split("\n");
}
