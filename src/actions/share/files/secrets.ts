import type { Repository } from "../../../git/repository.js";
import { createRedactor } from "../../../redaction/redactor.js";
import { decodeText, detectEncoding } from "../../../support/text.js";

const ENVIRONMENT_FILE = /^\.env(rc)?($|[._-])|\.env$/i;
// These are made to be committed. Their content is still searched.
const EXAMPLE = /[._-](example|sample|template|dist)$/i;
const KEY_FILE =
  /\.(pem|key|p8|p12|pfx|pkcs12|jks|keystore|keytab|ppk|kdbx)$|^id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$)|^([._]netrc|\.pgpass|\.htpasswd|\.git-credentials|secring\.gpg)$/i;

/** Gives the reason why a file should not leave the machine unasked, if there is one. */
export function secretFinder(
  repo: Repository,
): (path: string, content: Buffer | undefined) => string | undefined {
  const kinds = new Set<string>();
  const { secrets } = createRedactor(repo, { onRedaction: (kind) => void kinds.add(kind) });
  const findIn = (texts: string[]): string => {
    kinds.clear();
    for (const text of texts) secrets(text);
    return [...kinds].join(", ");
  };
  return (path, content) => {
    const inName = findIn([path]);
    if (inName) return `its name holds a secret: ${inName}`;
    if (!content) return undefined;
    const name = path.slice(path.lastIndexOf("/") + 1);
    if (ENVIRONMENT_FILE.test(name) && !EXAMPLE.test(name)) return "an environment file";
    if (KEY_FILE.test(name)) return "a key file";
    const texts = readingsOf(content);
    if (texts.some(quotesTheLog)) return "it may hold private checkpoints";
    const found = findIn(texts);
    return found ? `it holds a secret: ${found}` : undefined;
  };
}

/** A binary file can pass for UTF-16, so its bytes are searched as well. */
function readingsOf(content: Buffer): string[] {
  if (!content.includes(0)) return [decodeText(content)];
  const isWide = detectEncoding(content).encoding.startsWith("utf-16");
  return [content.toString("latin1"), ...(isWide ? [decodeText(content)] : [])];
}

/** An export and a rendered snapshot.md are both verbatim, and both tend to lie in the work tree. */
const quotesTheLog = (text: string): boolean =>
  /^# v\d git bundle\n/.test(text) || /^<!-- git-checkpoint snapshot ids=/m.test(text);
