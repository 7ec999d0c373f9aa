// Preloaded into the command. Each fault in FAULTS makes one kind of file operation fail.
const fs = process.getBuiltinModule("node:fs");

const faults = process.env.FAULTS.split(",");
let unmarked = false;

function failWhen(name, applies) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (!applies(...args.map(String))) return real(...args);
    throw Object.assign(new Error("EIO: i/o error"), { code: "EIO" });
  };
}

failWhen("fsyncSync", () => faults.includes("sync") && unmarked);
failWhen("rmSync", (path) => {
  unmarked ||= path.endsWith("RECOVERY_REQUIRED.json");
  return faults.includes("staging") && /\.staging.\w+$/.test(path);
});
failWhen(
  "renameSync",
  (from, to) =>
    (faults.includes("unlock") && from.endsWith(".write-lock")) ||
    (faults.includes("index") && to.endsWith("CONVERSATIONS.md")),
);
