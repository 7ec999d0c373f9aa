import { main } from "./main.js";

// `process.exit` would cut short output that is still on its way down a pipe.
void main(process.argv.slice(2)).then((status) => (process.exitCode = status));
