import { expect, test } from "vitest";
import { undoPathConversion } from "../../src/cli/msys-arguments.js";
import { findOnWindows } from "../../src/support/programs.js";

test("a program is found only in the absolute folders of PATH", () => {
  const env = { Path: ';.;tools;C:relative;\\rooted;"C:\\Program Files\\Git\\cmd";D:\\later' };
  expect(findOnWindows("git", env, (path) => path.endsWith(".exe"))).toBe(
    "C:\\Program Files\\Git\\cmd\\git.exe",
  );
});

test("a missing program is never left as a bare name", () => {
  expect(findOnWindows("gh", { PATH: "C:\\Windows" }, () => false)).toMatch(/.\\gh\.exe$/);
});

const ROOT = "C:/Program Files/Git";
const UNDER_GIT = { GIT_EXEC_PATH: `${ROOT}/mingw64/libexec/git-core` };

test.each([
  [`${ROOT}/review it`, "/review it"],
  [`--next=${ROOT}/review it`, "--next=/review it"],
  [`-m${ROOT}/api/users`, "-m/api/users"],
  [`route=${ROOT}/health`, "route=/health"],
  [`${ROOT}/etc/gitconfig`, `${ROOT}/etc/gitconfig`],
  [`look in ${ROOT}/bin`, `look in ${ROOT}/bin`],
  [`${ROOT}Hub/notes`, `${ROOT}Hub/notes`],
  ["C:/Users/dev/out.md", "C:/Users/dev/out.md"],
])("the argument %j is read as %j", (given, typed) => {
  const exists = (path: string) => path.endsWith("gitconfig");
  for (const env of [UNDER_GIT, { EXEPATH: "C:\\Program Files\\Git\\bin" }]) {
    expect(undoPathConversion([given], env, exists)).toEqual([typed]);
  }
});

test.each([{}, { ...UNDER_GIT, MSYS_NO_PATHCONV: "1" }])("nothing is undone under %j", (env) => {
  expect(undoPathConversion([`${ROOT}/x`], env, () => false)).toEqual([`${ROOT}/x`]);
});
