import { execFileSync } from "node:child_process";

/** Tests run the bundled command, as users do. */
export default function build() {
  execFileSync(process.execPath, ["bin/build.mjs"], { stdio: "inherit" });
}
