import { UserError } from "../../support/errors.js";
import { defineCommand } from "../command.js";

export default defineCommand({
  summary: "not built yet",
  usage: [],
  description: "",
  flags: {},
  examples: [],
  run() {
    throw new UserError("'uninstall' is not built yet");
  },
});
