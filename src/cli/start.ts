import { existsSync } from "node:fs";
import { main } from "./main.js";
import { undoPathConversion } from "./msys-arguments.js";

const given = process.argv.slice(2);
const argv =
  process.platform === "win32" ? undoPathConversion(given, process.env, existsSync) : given;

void main(argv).then((status) => {
  process.exitCode = status;
  // Exiting any sooner would cut output short. Exiting now only skips Node's tidying up.
  process.once("beforeExit", () => process.exit());
});
