import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Repository } from "../../git/repository.js";
import { PULLED_REFS } from "../../log/refs.js";
import { UserError } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import { unique } from "../../support/lists.js";
import { closestWord } from "../../support/suggest.js";

export interface Remote {
  /** Its name in our refs: the configured one, or one made from the URL. */
  name: string;
  /** What to call it in messages. It holds no credentials. */
  label: string;
  url: string;
  /** True when `pushInsteadOf` made the URL, so that git must not rewrite it again. */
  rewritten?: boolean;
}

export const trackingRef = (remote: Remote, authorKey: string): string =>
  `${PULLED_REFS}${remote.name}/${authorKey}`;

function remoteNames({ config }: Repository): string[] {
  return unique(config.names().flatMap((name) => /^remote\.(.+)\.url$/.exec(name)?.[1] ?? []));
}

/** The remote that was asked for, else `checkpoint.remote`, else `origin` or the only one. */
export function chooseRemote(repo: Repository, asked?: string): Remote {
  const names = remoteNames(repo);
  const urlOf = (name: string): string => repo.config.all(`remote.${name}.url`)[0] ?? "";
  const usual = names.length === 1 ? names[0] : names.find((name) => name === "origin");
  const wanted = asked ?? repo.config.text("checkpoint.remote") ?? usual;
  if (!wanted) {
    throw new UserError("there is no remote to share checkpoints through", {
      hint: "name one, or set it with 'git config checkpoint.remote <name or URL>'",
    });
  }
  const name = names.includes(wanted) ? wanted : names.find((each) => urlOf(each) === wanted);
  if (name !== undefined) return { name, label: name, url: urlOf(name) };
  const path = resolve(asked === undefined ? repo.root : repo.layout.cwd, wanted);
  if (!/[/\\:]/.test(wanted) && !existsSync(path)) {
    const close = closestWord(wanted, names);
    const subject =
      asked === undefined ? `checkpoint.remote names '${wanted}', which` : `'${wanted}'`;
    throw new UserError(`${subject} is not a remote`, {
      hint: close ? `did you mean '${close}'?` : "add it with 'git remote add', or give a URL",
    });
  }
  const url = existsSync(path) ? path : wanted;
  const plain = withoutCredentials(url);
  return { name: `url-${sha256(plain).slice(0, 12)}`, label: withoutCredentials(wanted), url };
}

export function withoutCredentials(text: string): string {
  return text.replace(/(:\/\/)[^/\s]*@/g, "$1");
}

/** The remote with the URL that git would push to. Of several, checkpoints go to one. */
export function forPushing({ config }: Repository, remote: Remote): Remote {
  const urls = config.all(`remote.${remote.name}.pushurl`);
  if (urls.length > 0)
    return urls.includes(remote.url) ? remote : { ...remote, url: urls[0] ?? "" };
  // Git reports a push URL only for a named remote, so its rule is applied here: the longest wins.
  const rules = config.names().flatMap((name) => {
    const base = /^url\.(.*)\.pushinsteadof$/.exec(name)?.[1];
    return base === undefined ? [] : config.all(name).map((prefix) => ({ base, prefix }));
  });
  const [rule] = rules
    .filter(({ prefix }) => remote.url.startsWith(prefix))
    .sort((a, b) => b.prefix.length - a.prefix.length);
  if (!rule) return remote;
  return { ...remote, url: rule.base + remote.url.slice(rule.prefix.length), rewritten: true };
}
