import { expect, inject, test } from "vitest";
import { Refusal } from "../../src/formats/conversations/refusal.js";
import { UserError } from "../../src/index.js";
import { seeded } from "../support/random.mjs";
import { PARSERS } from "./parsers.js";

const SHAPES = inject("short") ? 4 : 40;
const SMALL = 30_000;
// Linear is 10 and quadratic is 100. Times too short to trust count as this long.
const [MAX_GROWTH, MIN_MS_LENGTH] = [30, 5];

const COMMON = [
  "\n",
  "\r\n",
  " ",
  "\t",
  "x",
  "é",
  '"',
  "\\",
  "<",
  ">",
  "[",
  "](",
  "`",
  "```\n",
  "<!--",
  ":",
  "-",
  "*",
  "#",
  "|",
];

async function cpuMs(parse, text) {
  const before = process.cpuUsage();
  try {
    await parse(text);
  } catch (error) {
    if (!(error instanceof UserError || error instanceof Refusal)) throw error;
  }
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

test.each(Object.entries(PARSERS))("%s: no crash, and linear time", async (_, [parse, own]) => {
  const random = seeded(inject("seed"));
  for (let shape = 0; shape < SHAPES; shape++) {
    // A short unit repeated finds quadratic rescans, and a long one finds crashes.
    const pieces = Array.from({ length: shape % 4 === 3 ? 300 : 1 + random.below(3) }, () =>
      random.pick(random.next() < 0.5 ? own : COMMON),
    );
    const unit = pieces.join("");
    // A pattern backtracks worst when it has begun to match, and fails only at the end.
    const [start, end] = shape % 2 ? ["", ""] : [random.pick(own), random.pick(COMMON)];
    const textOf = (length) => start + unit.repeat(Math.ceil(length / unit.length)) + end;
    const small = Math.max(await cpuMs(parse, textOf(SMALL)), MIN_MS_LENGTH);
    if (inject("short")) continue;
    const growth = async () => (await cpuMs(parse, textOf(10 * SMALL))) / small;
    // A garbage collection can spoil one measurement.
    const first = await growth();
    const least = first < MAX_GROWTH ? first : await growth();
    expect.soft(least, JSON.stringify([start, unit.slice(0, 80), end])).toBeLessThan(MAX_GROWTH);
  }
});
