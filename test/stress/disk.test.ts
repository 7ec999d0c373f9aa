import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.js";

// A private mount namespace gives a disk that really fills, and that root cannot write to either.
const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/tmp"]).status === 0;

/** Runs a script in a repository on a small disk. `try` prints a command's status and complaint. */
async function onSmallDisk(script: string) {
  const setUp = `set -e
    mount -t tmpfs -o size=2m none "$PWD" && cd "$PWD"
    try() { status=0; said=$("$@" 2>&1 >/dev/null) || status=$?; echo "$status $(echo "$said" | tail -n 1)"; }
    git init --quiet && git commit --quiet --allow-empty -m Start
    git checkpoint -m Before --render snapshot >/dev/null && git checkpoint -m Unrendered >/dev/null
    before=$(cksum snapshot.md)\n`;
  const check = `
    git fsck --strict --no-dangling
    git checkpoint -m After >/dev/null
    git checkpoint log | sed 's/.*) //' | grep -v Squeezed | tr '\\n' ' '`;
  const { status, stdout, stderr } = await scratchFolder().exec(
    "unshare",
    "-rm",
    "sh",
    "-c",
    setUp + script + check,
  );
  expect(status, stderr).toBe(0);
  const lines = stdout.split("\n");
  expect(lines.pop()).toBe("After Unrendered Before ");
  return lines;
}

test.runIf(canMount)(
  "a full disk gives the system's error at whichever write it stops, and tears nothing",
  async () => {
    const lines = await onSmallDisk(`
    cat /dev/zero >.git/filler 2>/dev/null || true
    try git checkpoint render snapshot --output snapshot.md
    [ "$before" = "$(cksum snapshot.md)" ] && [ "$(ls -A)" = "$(printf '.git\\nsnapshot.md')" ] || exit 9
    try git checkpoint log
    for pages in $(seq 14); do
      try git checkpoint -m Squeezed
      cat /dev/zero >>.git/filler 2>/dev/null || true
      truncate -s -$((pages * 4096)) .git/filler
    done
    rm .git/filler
    git checkpoint log | grep -c Squeezed`);
    const [render, log, ...saves] = lines;
    const listed = Number(saves.pop());
    const refused = saves.filter((line) => !line.startsWith("0 "));
    expect([log, refused.length > 0, listed > 0]).toEqual(["0 ", true, true]);
    for (const line of [render, ...refused])
      expect(line).toMatch(/^128 fatal: .*(no space left on device|couldn't write|disk space)/i);
    expect(listed).toBeGreaterThanOrEqual(saves.length - refused.length);
  },
);

test.runIf(canMount)(
  "a read-only git directory refuses a save with the system's error, and still reads",
  async () => {
    const lines = await onSmallDisk(`
    rm -rf .git/checkpoint/index
    mount --bind .git .git && mount -o remount,bind,ro .git
    try git checkpoint -m Refused
    for command in log show resume "search Before" "render snapshot --stdout"; do try git checkpoint $command; done
    umount -l .git`);
    expect(lines).toEqual([
      expect.stringMatching(/^128 fatal: .*read-only file system/i),
      ...Array(5).fill("0 "),
    ]);
  },
);
