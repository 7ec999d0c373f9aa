import { main } from "./main.js";

void main(process.argv.slice(2)).then((status) => {
  process.exitCode = status;
  // Exiting any sooner would cut output short. Exiting now only skips Node's tidying up.
  process.once("beforeExit", () => process.exit());
});
