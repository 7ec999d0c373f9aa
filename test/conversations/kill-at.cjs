// Preloaded into the command: kills it just before its nth change under .scratch.
const fs = process.getBuiltinModule("node:fs");

let left = Number(process.env.KILL_AT);
let nested = false;

/** A call that changes nothing would only repeat the state of the next one. */
function changesNothing(name, path) {
  if (name === "writeFileSync") return false;
  return !fs.existsSync(path) || (name === "rmdirSync" && fs.readdirSync(path).length > 0);
}

for (const name of ["writeFileSync", "renameSync", "rmSync", "unlinkSync", "rmdirSync"]) {
  const real = fs[name];
  fs[name] = (path, ...rest) => {
    if (nested || !String(path).includes(".scratch") || changesNothing(name, path))
      return real(path, ...rest);
    if (--left === 0) {
      if (name === "writeFileSync") real(path, "torn");
      process.kill(process.pid, "SIGKILL");
    }
    nested = true;
    try {
      return real(path, ...rest);
    } finally {
      nested = false;
    }
  };
}
