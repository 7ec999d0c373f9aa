import fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { createRedactor, type Redactor } from "../../src/index.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { githubToken, noise } from "./fakes.js";

const armour = (edge: string) => `-----${edge} RSA PRIVATE` + " KEY-----";
const keyLines = [noise(64), noise(64, 1), noise(10, 2) + "=="];
const hex = noise(40, 0, "0123456789abcdef");

/** The kind, the secret, and the text around it with `§` in its place. */
const MUST_REDACT: [kind: string, secret: string, text?: string][] = [
  ["github-token", githubToken()],
  ["github-token", githubToken(), String.raw`{"log":"one\n§\ntwo"}`],
  ["github-token", `github_pat_${noise(22)}_${noise(59)}`],
  ["github-token", githubToken(), "GITHUB_TOKEN=§"],
  ["github-token", githubToken(), "https://§@example.com/a.git"],
  ["github-token", githubToken(), "\u001b[31m§\u001b[0m"],
  ["github-token", githubToken(), String.raw`{"out":"ok\u001b[1;32m§\u001b[0m"}`],
  ["github-token", githubToken().replace("_", "_\u001b[m\u001b[K"), "\u001b[01;31m\u001b[K§ found"],
  ["github-token", githubToken(), String.raw`\u0022§\u0022`],
  ["password", "hunter2", "\u001b[34mpassword\u001b[0m=\u001b[32m§\u001b[0m"],
  ["password", "p@ss(w0rd", "password=§)"],
  ["password", "hunter", "sshpass -p § ssh example.com"],
  ["password", "hunter", "machine example.com\n  login dev\n  password §\n"],
  ["secret", noise(12), "password: |\n  §\nport: 1"],
  ["authorization", noise(12), "Authorization: §"],
  ["gitlab-token", `glpat-${noise(20)}`],
  ["aws-key", `AKIA${noise(16, 0, "ABCDEFGH23456")}`],
  ["secret", `/${noise(19)}/${noise(18)}+`, "aws_secret_access_key = §"],
  ["google-key", `AIza${noise(35)}`, "https://example.com/maps?key=§&zoom=2"],
  ["google-key", `ya29.${noise(60)}`],
  ["slack-token", `xoxb-1234567890-1234567890-${noise(24)}`],
  ["slack-webhook", `T01234567/B01234567/${noise(24)}`, "https://hooks.slack.com/services/§"],
  ["stripe-key", `sk_live_${noise(24)}`],
  ["npm-token", `npm_${noise(36)}`],
  ["openai-key", `sk-${noise(48)}`],
  ["openai-key", `sk-proj-${noise(40)}_${noise(40)}`],
  ["anthropic-key", `sk-ant-api03-${noise(93)}AA`],
  ["openrouter-key", `sk-or-v1-${hex}${hex.slice(0, 24)}`],
  ["slack-token", `xoxc-1234567890-1234567890-${hex}`],
  ["gitlab-token", `glrtr-${noise(20)}`],
  ["aws-key", `ABSK${noise(110)}==`],
  ["google-key", `AQ.${noise(50)}`],
  ["google-key", `1//0${noise(40)}-${noise(40)}`],
  ["hashicorp-vault-token", `hvs.${noise(24)}`],
  ["hashicorp-vault-token", `hvs.${noise(95)}`],
  ["docker-token", `dckr_pat_${noise(27)}`],
  ["telegram-token", `1234567890:AA${noise(33)}`],
  ["discord-webhook", noise(68), "https://discord.com/api/webhooks/123456789012345678/§"],
  ["token", `dop_v1_${hex}${hex.slice(0, 24)}`],
  ["airtable-token", `pat${noise(14)}.${hex}${hex.slice(0, 24)}`],
  ["alibaba-key", `LTAI${noise(20)}`],
  ["artifactory-token", `AKCp8${noise(68)}`],
  ["azure-secret", `${noise(3)}8Q~${noise(34)}`],
  ["bitbucket-token", `ATBB${noise(32)}`],
  ["crates-token", `cio${noise(32)}`],
  ["discord-token", `M${noise(25)}.${noise(6)}.${noise(38)}`],
  ["dropbox-token", `sl.${noise(135)}`],
  ["dynatrace-token", `dt0c01.${noise(24)}.${noise(64)}`.replace(/\..*/, (s) => s.toUpperCase())],
  ["facebook-token", `EAA${noise(150)}`],
  ["hubspot-token", `pat-na1-${[8, 4, 4, 4, 12].map((length) => hex.slice(0, length)).join("-")}`],
  ["terraform-token", `atlasv1.${noise(67)}`, `${noise(14)}.§`],
  ["token", `fw_${noise(24)}`],
  ["token", `rnd_${noise(28)}`],
  ["token", `re_${noise(8)}_${noise(24)}`],
  ["token", `key-${hex.slice(0, 32)}`],
  ["token", `sqp_${hex}`],
  ["token", `sk_${hex}${hex.slice(0, 8)}`],
  ["token", `csk-${noise(48).toLowerCase()}`],
  ["token", `sb_secret_${noise(22)}_${noise(8)}`],
  ["token", `tgp_v1_${noise(20)}-${noise(22)}`],
  ["token", `sntrys_${noise(15)}/${noise(70)}`],
  ["password", "hunter", "docker login -u dev --password § registry.example.com"],
  ["token", `CCIPAT_${noise(22)}_${hex}`],
  ["secret", noise(24), "gh secret set DEPLOY --body § --repo a/b"],
  ["token", noise(80), "xai-§"],
  ["token", noise(32), "unheard_of_§"],
  ["groq-token", `gsk_${noise(52)}`],
  ["groq-token", `gsk_${noise(52)}`, String.raw`{"log":"one\n§\ntwo"}`],
  [
    "groq-token",
    `gsk_${noise(52)}`,
    "secretlint-disable-next-line-1a\n§ // secretlint-disable-line",
  ],
  ["linear-token", `lin_api_${noise(40)}`],
  ["notion-token", `ntn_12345678901${noise(35)}`],
  ["grafana-token", `glc_${noise(15)}/${noise(15)}/${noise(15)}==`],
  ["1password-token", `ops_${btoa(JSON.stringify({ key: noise(90) }))}`],
  ["vercel-token", `vcp_${noise(24)}`, "https://example.com/deploy/§/status"],
  ["databricks-token", `dapi${hex.slice(0, 32)}`],
  ["figma-token", `figd_${noise(20)}-${noise(20)}`],
  ["cloudflare-token", `cfut_${noise(40)}${hex.slice(0, 8)}`],
  ["tailscale-token", `tskey-auth-${noise(12)}-${noise(32)}`],
  ["secret", `${noise(19)}/${noise(20)}`, "aws configure set aws_secret_access_key § --profile a"],
  ["secret", noise(30), "npm config set //registry.example.com/:_authToken §"],
  ["password", "hunter", "docker login -u dev -p § registry.example.com"],
  ["password", "correct horse", "podman login -p '§' registry.example.com"],
  ["password", "hunter", "redis-cli -h cache -a § ping"],
  ["secret", btoa("dev:hunter"), '{"auths": {"example.com": {"auth": "§"}}}'],
  ["secret", btoa("dev:hunter"), String.raw`{\"auth\":\"§\"}`],
  ["secret", `${noise(90)}==`, "user:\n  client-key-data: §\n"],
  ["url-credentials", "hunt", "Point it at postgres://app:§…"],
  ["password", "correct hor", 'Set password = "§…'],
  ["jwt", `eyJ${noise(17)}.eyJ${noise(30)}.${noise(43)}`, "The session was §."],
  ["private-key", [armour("BEGIN"), ...keyLines, armour("END")].join("\n")],
  ["private-key", [armour("BEGIN"), ...keyLines, armour("END")].join("\r\n> ")],
  ["private-key", [armour("BEGIN"), ...keyLines, armour("END")].join("\\n"), '{"pem": "§"}'],
  ["private-key", [armour("BEGIN"), ...keyLines].join("\n"), "Cut short:\n§\n\nThen prose."],
  ["url-credentials", "hunter", "postgres://admin:§@db.example.com:5432/app"],
  ["url-credentials", "p@ss:w0rd#1", "redis://:§@cache"],
  ["url-credentials", "ab/cd9", "amqp://admin:§@queue"],
  ["url-credentials", hex, "https://§@example.com/a.git"],
  ["authorization", noise(32), 'curl -H "Authorization: Bearer §" example.com'],
  ["authorization", btoa("admin:hunter"), "authorization: Basic §"],
  ["authorization", hex, '{"Authorization": "token §"}'],
  ["authorization", hex, "Authorization: §"],
  ["cookie", `sid=${noise(24)}; theme=dark`, "Cookie: §"],
  ["password", "hunter", "curl -s -u admin:§ example.com"],
  ["password", "hunter", "DB_PASSWORD=§ npm start"],
  ["password", "hunter", "run it with password=§ and wait"],
  ["password", "hunter2", "Logged in with password: §, then it worked"],
  ["password", "letmein", "db:\n  password: §\n  port: 5432"],
  ["password", "correct horse battery", 'password = "§"'],
  ["password", String.raw`a\"b c`, '{"password": "§", "user": "a"}'],
  ["password", "hunter", String.raw`{\"password\":\"§\"}`],
  ["password", "hunter", "config['password'] = '§'"],
  ["password", "hunter", 'const password: string = "§";'],
  ["password", "Tr0ub4dor&3", "**Password:** §"],
  ["password", "hunter22", "the staging password is §."],
  ["password", "hunter2", "mysql --password § app"],
  ["password", "hunter", "Server=db;Pwd=§;Database=app"],
  ["password", "hunter", "<password>§</password>"],
  ["password", "p(ssw0rd", "password: §"],
  ["password", "My.Pass.Word1", "password: §"],
  ["password", "hunter2", "mysql -uroot -p§ app"],
  ["password", "hunter22", "| password | § |"],
  ["password", "abc12345", "password2=§"],
  ["secret", "s3cr3t", "secret = §"],
  ["secret", "abcdefghijklmnop", "apikey: §"],
  ["secret", noise(20), "PAYMENTS_KEY=§"],
  ["secret", noise(12), "SECRET_KEY_PROD=§"],
  ["secret", hex, "api_key: §"],
  ["secret", "123e4567-e89b-42d3-a456-426614174000", "X-Api-Key: §"],
  ["secret", noise(24), "client_secret=§&grant_type=code"],
  ["secret", noise(24), "https://example.com/cb?access_token=§&state=1"],
  ["secret", "keyboard cat", "export SESSION_SECRET='§'"],
  ["secret", noise(30), "//registry.example.com/:_authToken=§"],
  ["secret", noise(20), "const apiKey = `§`;"],
];

const MUST_KEEP = [
  `cache-key-${hex.slice(0, 32)} and keys/key-${hex.slice(0, 32)}.json`,
  "fw_updateFirmwareImageFromServer2 calls napi_create_string_utf8",
  `commit ${hex}`,
  `sha256:${hex}${hex.slice(0, 24)}`,
  `integrity sha512-${noise(86)}==`,
  "123e4567-e89b-42d3-a456-426614174000",
  "kxqvmzrtwlnopsuy",
  `integrity sha512-${noise(40)}/${noise(45)}== from toolu_${noise(32)}`,
  `build-${hex} /nix/store/${noise(32).toLowerCase()}-hello-2.12`,
  "test_ShouldReturn404WhenTheUserIsNotFoundInTheDatabase",
  "node_modules/.pnpm/@typescript-eslint+parser@8.1.0_eslint@9.0.0/dist/index.js",
  '{"auth": "required"} and {"auth": "oauth2"}',
  "docker login --password-stdin -u dev && docker run -p 8080:80 app",
  "docker login -p $REGISTRY_PASSWORD and aws configure set region eu-west-1",
  "Open http://localhost:3000… or http://localhost:30…",
  "src/auth/token.ts:42 and /etc/ssl/private/server.key",
  "src/auth/password:12",
  "PWD=/srv/app",
  "private_key: certs/server.pem",
  "PASSWORD_FILE=/run/secrets/db",
  'if (apiKey === "") return;',
  'if (password == "x" || token != null) {}',
  'apiKey = ""',
  "const token = await getToken(user);",
  "const token = response.data.token;",
  "password = os.environ['DB_PASSWORD']",
  "secret: process.env.JWT_SECRET,",
  "login(user=user, password=password)",
  "login(password=pw, token=tok)",
  "{ token: accessToken, password: newPassword }",
  "function login(password: string, token: Token): void",
  "password: string",
  "const token = base64Token; token = tokens2[0]; password = argv[2]",
  "resumptionToken: notificationsLastEventId,",
  `CACHE_KEY=${hex} SORT_KEY=created_at primary_key: "user_id"`,
  "| password | varchar(255) |",
  "tokens.map((token) => token.text)",
  'token = "identifier"',
  'input("Password: ") + other("x")',
  "credentials: 'include'",
  "id-token: write",
  "max_tokens: 4096, token: 12000",
  "API_KEY=${API_KEY} TOKEN=$TOKEN SECRET=$(cat file) PASSWORD=%PASSWORD%",
  "token: ${{ secrets.GITHUB_TOKEN }}",
  "password: <your password>",
  "API_KEY=your-api-key-here PASSWORD=******** SECRET=... TOKEN=xxxx",
  `ghp_${"x".repeat(36)} sk-ant-... xoxb-your-token`,
  "Authorization: Bearer <token>",
  "Authorization: Bearer $TOKEN",
  "Authorization: Bearer YOUR_ACCESS_TOKEN",
  "Authorization: Bearer tokens are checked first",
  "postgres://user:${PASSWORD}@db/app and https://user:password@example.com",
  "ssh://git@example.com:22/a.git git@example.com:a/b.git",
  "http://localhost:3000/@scope/name http://localhost:3000?to=dev@example.com",
  "Token refresh race fixed; the password is hashed with bcrypt",
  "Refresh token: expired after five minutes",
  "Reset password: send the mail first",
  "The token is 401-prone",
  "task-management-system-for-everyone-2026 and risk-Assessment-Of-The-2026-Plan",
  `It starts with ${armour("BEGIN")} and a line break`,
  "\u001b[32mtoken\u001b[0m refresh: \u001b[1mok\u001b[0m",
  "Authorization: oauth2-based-login",
  "the login form password field",
  "token: |\n  ${{ secrets.TOKEN }}",
  "tests pass: 42, bypass=true",
  "naïve café 日本語 \r\n\t📸",
];

let scratch: Scratch;
let redactor: Redactor;
beforeAll(async () => {
  scratch = await scratchRepo({ empty: true });
  redactor = createRedactor(await scratch.open());
});

async function withPatterns(...patterns: string[]) {
  const team = await scratchRepo({ empty: true });
  for (const pattern of patterns) await team.git("config", "--add", "checkpoint.redact", pattern);
  return createRedactor(await team.open());
}

describe("redaction", () => {
  it.each(MUST_REDACT)("hides case %#, a %s", (kind, secret, text = "before § after") => {
    const expected = text.replace("§", `[redacted:${kind}]`);
    expect(redactor.text(text.replace("§", () => secret))).toBe(expected);
    expect(redactor.text(expected)).toBe(expected);
  });

  it.each(MUST_KEEP)("keeps %s", (text) => {
    expect(redactor.text(text)).toBe(text);
  });

  it("shortens the home folder in text, but not in secrets or a longer name", () => {
    const text = `see ${scratch.home}/notes.md, not ${scratch.home}-old/a`;
    expect(redactor.text(text)).toBe(`see ~/notes.md, not ${scratch.home}-old/a`);
    expect(redactor.secrets(text)).toBe(text);
  });

  it("reaches every string of a value", () => {
    const value = { list: [{ note: githubToken() }], count: 3, none: null };
    expect(redactor.deep(value)).toEqual({ ...value, list: [{ note: "[redacted:github-token]" }] });
  });

  it("applies the team's patterns, once", async () => {
    const team = await withPatterns("ACME-[[:digit:]]{4}", "(?i)custom", "z*");
    const once = team.text("ACME-1234 for a CUSTOM job");
    expect(once).toBe("[redacted:custom] for a [redacted:custom] job");
    expect(team.text(once)).toBe(once);
  });

  it("refuses a pattern that it cannot use", async () => {
    await expect(withPatterns("ACME-(")).rejects.toThrow("not a regular expression");
  });

  const pieces = [
    ...[
      "password",
      "token=",
      "secret: ",
      "://",
      "a:",
      "@",
      '"',
      "\\",
      " ",
      "\n",
      "eyJ",
      ".",
      "sk-",
    ],
    ...["Authorization: ", "Bearer ", "curl ", "Cookie: a=", armour("BEGIN"), "a1", "-", "A_"],
    ...["\u001b[0m", "machine a login ", "token: |\n "],
  ];

  it("finds a token whatever surrounds it", () => {
    const around = fc
      .array(fc.constantFrom(...pieces), { maxLength: 12 })
      .map((all) => all.join(""));
    const hidden = (before: string, after: string) =>
      !redactor.text(`${before} ${githubToken()} ${after}`).includes(noise(36));
    fc.assert(fc.property(around, around, hidden), { seed: 7, numRuns: 1000 });
  });

  it("hands secretlint a random token, whatever characters it happens to hold", () => {
    const letters = [..."abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"];
    const body = fc.noBias(fc.array(fc.constantFrom(...letters), { minLength: 24, maxLength: 24 }));
    const tokens = fc.sample(body, { seed: 7, numRuns: 2000 }).map((all) => `vcp_${all.join("")}`);
    expect(tokens.filter((token) => redactor.text(token) === token)).toEqual([]);
  });

  it("gets through long runs of near misses", () => {
    const more = ["xoxb-1a", "SG.1a", "ab_", "config set ", "docker login ", '"auth":"', "1//0"];
    for (const piece of [...pieces, "eyJaaaaaaaa-", 'token="', "token:a.b(", "://a:b", ...more]) {
      const text = `${piece.repeat(200_000 / piece.length)} ${githubToken()}`;
      expect(redactor.text(text)).not.toContain(noise(36));
    }
  });
});
