import { spawn } from "node:child_process";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, dirname } from "node:path";
import { onTestFinished } from "vitest";
import type { Scratch } from "../support/scratch.js";

/** Returns true when it has dealt with the request itself. */
type Interceptor = (
  request: IncomingMessage,
  response: ServerResponse,
  serve: () => void,
) => boolean;

/** Serves a bare repository with `git http-backend` on loopback, until the test ends. */
export async function serveOverHttp(remote: Scratch) {
  const state: { url: string; intercept?: Interceptor } = { url: "" };
  const server = createServer((request, response) => {
    const serve = () => runBackend(remote, request, response);
    if (!state.intercept?.(request, response, serve)) serve();
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => server.close().closeAllConnections());
  state.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/${basename(remote.dir)}`;
  return state;
}

function runBackend(remote: Scratch, request: IncomingMessage, response: ServerResponse) {
  const [path, query = ""] = (request.url ?? "").split("?");
  const backend = spawn("git", ["http-backend"], {
    env: {
      ...remote.env,
      GIT_PROJECT_ROOT: dirname(remote.dir),
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: "developer",
      PATH_INFO: path,
      QUERY_STRING: query,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      GIT_PROTOCOL: request.headers["git-protocol"]?.toString(),
    },
    stdio: ["pipe", "pipe", "ignore"],
  });
  request.pipe(backend.stdin).on("error", () => undefined);
  request.on("error", () => backend.stdin.end());
  const chunks: Buffer[] = [];
  backend.stdout.on("data", (chunk) => chunks.push(chunk));
  backend.on("close", () => {
    const output = Buffer.concat(chunks);
    const split = output.indexOf("\r\n\r\n");
    const lines = output.toString("latin1", 0, split).split("\r\n").filter(Boolean);
    const { Status = "200", ...headers } = Object.fromEntries(
      lines.map((line) => line.split(": ")),
    );
    response.writeHead(parseInt(Status), headers).end(output.subarray(split + 4));
  });
}
