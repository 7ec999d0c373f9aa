// Node starts a program by copying itself, which for a process as large as a test worker costs
// twice what git does. So small, long-lived shells start the real git instead, joined to the caller
// by named pipes. This relies on how Linux treats those.
const childProcess = require("node:child_process");
const { EventEmitter, once } = require("node:events");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { Socket } = require("node:net");
const { constants } = require("node:os");
const { join } = require("node:path");

const { spawn } = childProcess;
const { O_NONBLOCK, O_RDONLY, O_WRONLY } = fs.constants;
const idle = [];

const quote = (text) => `'${String(text).replaceAll("'", `'\\''`)}'`;

function startShell(folder) {
  const shell = spawn("/bin/sh", { env: {}, stdio: ["pipe", "pipe", "ignore"], detached: true });
  const base = fs.mkdtempSync(join(folder, "pipes-"));
  shell.pipes = ["in", "out", "err"].map((name) => join(base, name));
  childProcess.execFileSync("mkfifo", shell.pipes);
  shell.stdin.unref();
  return shell;
}

/** As much of a ChildProcess as its callers use. Its `pid` is that of the shell, git's parent. */
class Git extends EventEmitter {
  exitCode = null;
  signalCode = null;

  constructor(shell, command, hasInput) {
    super();
    this.shell = shell;
    this.pid = shell.pid;
    const [input, out, err] = shell.pipes;
    const reading = (path) => fs.openSync(path, O_RDONLY | O_NONBLOCK);
    // A reader of our own keeps what is written until git has opened its input.
    const keeper = reading(input);
    this.stdin = hasInput
      ? new Socket({ fd: fs.openSync(input, O_WRONLY), readable: false })
      : null;
    this.stdout = new Socket({ fd: reading(out), writable: false });
    this.stderr = new Socket({ fd: reading(err), writable: false });
    this.stdio = [this.stdin, this.stdout, this.stderr];
    // Opening a pipe both ways first spares waiting for its other end, which may have closed.
    const streams = ["<", ">", "2>"].map((to, at) => {
      const path = quote(shell.pipes[at]);
      return `3<>${path} ${to}${path}`;
    });
    shell.stdin.write(`{ ${command}; } ${streams.join(" ")} 3>&-; echo $?\n`);
    this.ref();
    void this.watch(shell, keeper);
  }

  async watch(shell, keeper) {
    const outputs = [this.stdout, this.stderr];
    const closed = Promise.all(outputs.map((output) => once(output, "close")));
    const status = await new Promise((ended) => {
      shell.stdout.once("data", (line) => ended(Number(line)));
      shell.removeAllListeners("exit").once("exit", () => {
        for (const output of outputs) output.destroy();
        ended(128 + constants.signals.SIGTERM);
      });
    });
    // Git's own statuses reach 129. For a signal, the shell gives 128 more than its number.
    const signals = status > 129 ? Object.keys(constants.signals) : [];
    this.signalCode = signals.find((name) => constants.signals[name] === status - 128) ?? null;
    this.exitCode = this.signalCode ? null : status;
    fs.closeSync(keeper);
    this.stdin?.destroy();
    this.unref();
    this.shell = undefined;
    this.emit("exit", this.exitCode, this.signalCode);
    await closed;
    // Otherwise, something that git started may still hold a pipe.
    if (outputs.every((output) => output.readableEnded) && !shell.killed) idle.push(shell);
    else shell.kill();
    this.emit("close", this.exitCode, this.signalCode);
  }

  kill() {
    if (!this.shell) return;
    try {
      const git = Number(fs.readFileSync(`/proc/${this.pid}/task/${this.pid}/children`, "latin1"));
      if (git) process.kill(git);
    } catch {
      // It has ended by itself.
    }
    // The shell may not have started git yet.
    this.shell.kill();
  }

  ref() {
    for (const handle of this.shell ? [this.shell, this.shell.stdout] : []) handle.ref();
  }

  unref() {
    for (const handle of this.shell ? [this.shell, this.shell.stdout] : []) handle.unref();
  }
}

/** Sends this process's usual `spawn("git")` through the shells. Their pipes go in `folder`. */
exports.startGitFromShells = (folder) => {
  if (process.platform !== "linux") return;
  childProcess.spawn = (program, args, options) => {
    const { cwd, env, stdio = ["pipe", "pipe", "pipe"] } = options ?? {};
    const isPiped = stdio[1] === "pipe" && stdio[2] === "pipe";
    const isUsual = program === "git" && isPiped && fs.existsSync(cwd);
    const places = isUsual && env?.PATH ? env.PATH.split(":") : [];
    const git = places.map((place) => `${place}/git`).find(fs.existsSync);
    // A failure to start must be Node's own.
    if (!git || args.join().includes("\0")) return spawn(program, args, options);
    const variables = Object.entries(env).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${quote(value)}`,
    );
    const words = [...variables, ...[git, ...args].map(quote)];
    const command = `cd -P ${quote(cwd)} && ${words.join(" ")}`;
    return new Git(idle.pop() ?? startShell(folder), command, stdio[0] === "pipe");
  };
  syncBuiltinESMExports();
};
