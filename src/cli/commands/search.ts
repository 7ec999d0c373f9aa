import { UserError } from "../../support/errors.js";
import { defineCommand } from "../command.js";

export default defineCommand({
  summary: "not built yet",
  usage: [],
  description: "",
  flags: {},
  examples: [],
  run() {
    throw new UserError("'search' is not built yet");
  },
});
