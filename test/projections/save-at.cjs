// Preloaded into the command. It plays an editor that appends a line to EDIT_FILE, once: while the
// file's replacement is being synced, or in the instant before the rename.
const fs = process.getBuiltinModule("node:fs");

const { EDIT_FILE, EDIT_AT, EDIT_STAGED } = process.env;
const { openSync, fsyncSync, renameSync, writeFileSync } = fs;
const isStaged = (path) => new RegExp(EDIT_STAGED).test(String(path));
let staged;
let done = false;

function edit(moment) {
  if (done || moment !== EDIT_AT) return;
  done = true;
  writeFileSync(EDIT_FILE, "Typed meanwhile\n", { flag: "a" });
}

fs.openSync = (path, ...rest) => {
  const file = openSync(path, ...rest);
  if (isStaged(path)) staged = file;
  return file;
};
fs.fsyncSync = (file) => {
  if (file === staged) edit("sync");
  fsyncSync(file);
};
fs.renameSync = (from, to) => {
  if (String(to) === EDIT_FILE) edit("rename");
  renameSync(from, to);
};
