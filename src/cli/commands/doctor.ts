import { doctor, type DoctorReport } from "../../actions/doctor/doctor.js";
import { EXIT } from "../../support/errors.js";
import { oneLine } from "../../support/text.js";
import { defineCommand } from "../command.js";
import { styled, type Output } from "../output.js";

export default defineCommand({
  summary: "check the log, notes, caches and hooks, and mend them",
  usage: ["[--fix]"],
  description: `Checks the versions of git and Node, stale locks, every object and record of the logs,
    the index, the notes, the hooks and their past failures, and says how much the rescued files take
    and when each agent's hooks last ran. Each finding comes with its remedy. It exits with 1 if anything is wrong.

    \`--fix\` brings back a log that vanished, rebuilds a damaged chain from every record that can
    still be read, rebuilds the notes and the index, and installs hooks again.`,
  flags: { fix: { type: "switch", help: "mend what can be mended" } },
  examples: [["doctor --fix", "Repair the log after a 'git gc --prune=now' ran beside a save"]],
  async run(context, { flags }) {
    const report = await doctor(await context.repo(), { fix: flags.fix, launcher: LAUNCHER_PATH });
    if (flags.json) context.out.json(report);
    else printReport(context.out, report);
    return report.ok ? EXIT.ok : EXIT.negative;
  },
});

const COLOURS = { ok: "green", fixed: "green", note: "yellow", problem: "red" } as const;
const MARGIN = " ".repeat(9);

function printReport(out: Output, { checks, findings }: DoctorReport): void {
  for (const { check, summary } of checks) {
    const say = (level: keyof typeof COLOURS, text: string): void =>
      out.line(styled(COLOURS[level], level.padEnd(MARGIN.length)), `${check}: ${oneLine(text)}`);
    const own = findings.filter((finding) => finding.check === check);
    for (const { level, message, remedy } of own) {
      say(level, message);
      out.line(MARGIN, remedy.replaceAll("\n", `\n${MARGIN}    `));
    }
    if (own.every(({ level }) => level === "fixed")) say("ok", summary);
  }
}
