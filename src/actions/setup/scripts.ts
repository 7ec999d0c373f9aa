import { LOG_REF, RECORD_FILE } from "../../log/refs.js";
import { FAILURES_FOLDER } from "../../stores/hook-failures.js";
import { OFF_SWITCH, OFF_VALUES, SCRIPTS_FOLDER, type GitHook } from "./events.js";
import { PRIVATE_NAMES, refusal } from "./push-guard.js";

// Everything here is POSIX sh. `#{…}` stands for the shell's `${…}`.
const shell = (text: string): string => text.replaceAll("#{", "${");

export const KEPT_SUFFIX = ".before-checkpoint";

export const INCLUDE_PATH = `"$(git rev-parse --git-common-dir)/${SCRIPTS_FOLDER}/include"`;

/** The same for every hook and machine, and idle in a repository where `init` has not run. */
export const HOOK_LINE = `git_checkpoint="\${GIT_DIR:-.git}/${SCRIPTS_FOLDER}/include"; [ -f "$git_checkpoint" ] || git_checkpoint=${INCLUDE_PATH}; [ ! -f "$git_checkpoint" ] || . "$git_checkpoint"`;

/** The command of the hook in git's config. Git adds the hook's arguments to its end. */
export const GUARD_COMMAND = `git_checkpoint="$(git rev-parse --git-common-dir)/${SCRIPTS_FOLDER}/run"; [ ! -f "$git_checkpoint" ] || /bin/sh "$git_checkpoint" guard`;

/** Git LFS sets this in a repository the first time that it works there. */
export const LFS_MARKER = "lfs.repositoryformatversion";

/** These go in the hook itself, since uploads must not depend on our scripts or our off switch. */
export const LFS_LINES = `# Git LFS cannot install its hook over this file, so these lines upload for it.
if git config ${LFS_MARKER} >/dev/null &&
  { command -v git-lfs || git config filter.lfs.clean; } >/dev/null; then
  git_checkpoint_input=$(PATH=$PATH:/usr/bin:/bin && cat)
  printf '%s\\n' "$git_checkpoint_input" | git lfs pre-push "$@" || exit
  [ -z "$git_checkpoint_input" ] || exec <<END
$git_checkpoint_input
END
fi`;

const REFUSED = 77;
const MAY_SHARE = 78;

/** Sourced by the user's own script, so it must suit `set -eu` and leave standard input whole. */
export const INCLUDE = shell(`# Written by 'git checkpoint init'. Hooks source this file.
git_checkpoint_hook=#{0##*/}
git_checkpoint_hook=#{git_checkpoint_hook%.legacy}
case #{${OFF_SWITCH}-} in ${OFF_VALUES.join(" | ")}) git_checkpoint_hook= ;; esac
case #{GIT_CHECKPOINT_IN_HOOK-} in running | "$$ $git_checkpoint_hook") git_checkpoint_hook= ;; esac
case $git_checkpoint_hook in post-commit | post-rewrite | pre-push)
  # One process may get here twice, through a hook manager or a link to another hook.
  export GIT_CHECKPOINT_IN_HOOK="$$ $git_checkpoint_hook"
  git_checkpoint=#{git_checkpoint:-${INCLUDE_PATH}}
  git_checkpoint_input=
  if [ "$git_checkpoint_hook" != post-commit ] && [ ! -t 0 ]; then
    git_checkpoint_input=$(PATH=$PATH:/usr/bin:/bin && cat) || :
  fi
  git_checkpoint_status=0
  /bin/sh "#{git_checkpoint%/*}/run" "$git_checkpoint_hook" #{1+"$@"} <<END || git_checkpoint_status=$?
$git_checkpoint_input
END
  [ $git_checkpoint_status != ${REFUSED} ] || exit 1
  if [ -n "$git_checkpoint_input" ]; then
    exec <<END
$git_checkpoint_input
END
  fi
  if [ $git_checkpoint_status = ${MAY_SHARE} ]; then
    # The rest of the hook may refuse the push. If none of it has run yet, all of it runs first.
    git_checkpoint_first=$(grep -Ev '^[[:space:]]*(#|$)' "$0" 2>/dev/null | head -n 1) || :
    case $git_checkpoint_first in git_checkpoint=*)
      git_checkpoint_shell=
      if [ ! -x "$0" ] || [ -f "#{0%/*}/_/h" ]; then git_checkpoint_shell="sh -e"; fi
      GIT_CHECKPOINT_SHARING=later $git_checkpoint_shell "$0" #{1+"$@"} || exit
    esac
    GIT_CHECKPOINT_SHARING=now /bin/sh "#{git_checkpoint%/*}/run" pre-push #{1+"$@"} </dev/null || :
    case $git_checkpoint_first in git_checkpoint=*) exit 0 ;; esac
  fi
esac
`);

const privatePatterns = PRIVATE_NAMES.flatMap((name) => [`*" ${name} "*`, `" ${name}"[~^@]*`]);

export const RUNNER =
  shell(`# Written by 'git checkpoint init'. It runs one hook, and keeps git from waiting long on it.
event=$1
here=#{0%/*}
PATH=$PATH:/usr/bin:/bin
patience=3
export GIT_CHECKPOINT_IN_HOOK=running

refuse() {
  printf '%s\\n' ${refusal("$1")
    .map((line) => `"${line}"`)
    .join(" \\\n    ")} >&2
  exit ${REFUSED}
}

# Git does not tell the hook, so this looks at the command line of the push.
is_dry_run() {
  process=$PPID
  for _ in 1 2 3 4; do
    case "$(ps -o args= -p $process 2>/dev/null) " in
    *git*" push"*" --dry-run "* | *git*" push"*" -n "*) return 0 ;;
    *git*" push "*) break ;;
    esac
    process=$(ps -o ppid= -p $process 2>/dev/null) || break
  done
  return 1
}

case $event in
pre-push | guard)
  case $${OFF_SWITCH} in ${OFF_VALUES.join(" | ")}) exit 0 ;; esac
  records=
  while read -r source commit destination _; do
    case " $source $destination " in
    " (delete) "*) ;;
    ${privatePatterns.join(" | \\\n      ")}) refuse "$source" ;;
    " "[!\\ ]*) records="$records$commit:${RECORD_FILE} $commit $source
" ;;
    esac
  done
  # Under any other name, a commit of the log has a record and shares the log's history.
  [ -z "$records" ] || printf %s "$records" | git cat-file --batch-check='found %(rest)' 2>/dev/null |
    while read -r found commit source; do
      if [ "$found" = found ] && git merge-base "$commit" ${LOG_REF} >/dev/null 2>&1; then refuse "$source"; fi
    done
  [ $? != ${REFUSED} ] || exit ${REFUSED}
  [ "$event" = pre-push ] || exit 0
  [ "$(git config --bool checkpoint.shareOnPush 2>/dev/null)" = true ] || exit 0
  case $GIT_CHECKPOINT_SHARING in now) ;; later) exit 0 ;; *) exit ${MAY_SHARE} ;; esac
  is_dry_run && exit 0
  patience=20
  ;;
*)
  # Node is not started for the commits that a rebase replays.
  if [ "$2" != rebase ] && { [ -d "#{GIT_DIR:-.git}/rebase-merge" ] || [ -d "#{GIT_DIR:-.git}/rebase-apply" ]; }; then
    case $(git log -g -1 --no-show-signature --format=%gs 2>/dev/null) in commit*) ;; *) exit 0 ;; esac
  fi
  ;;
esac

case $GIT_CHECKPOINT_HOOK_WAIT in "" | *[!0-9]*) ;; *) patience=$GIT_CHECKPOINT_HOOK_WAIT ;; esac

# Nothing started below may hold git's pipes open.
exec 3<&0 4>&2 </dev/null >/dev/null 2>&1
failures=$here/../checkpoint/${FAILURES_FOLDER}
[ -d "$failures" ] || mkdir -p "$failures"
output=$failures/$event.output
true >"$output" || output=/dev/null

{ read -r node && read -r launcher; } <"$here/command"
[ -x "$node" ] || node=$(command -v node)
if [ -n "$node" ] && [ -f "$launcher" ]; then
  set -- "$node" "$launcher" hook "$@"
elif command -v git-checkpoint; then
  set -- git-checkpoint hook "$@"
else
  echo "cannot find Node or git-checkpoint; it was at $launcher" >"$failures/$event.failed"
  exit 0
fi

"$@" <&3 >"$output" 2>&1 3<&- 4>&- &
worker=$!
slow=
trap 'slow=yes' USR1
(
  exec 3<&- 4>&-
  sleep "$patience" &
  trap 'kill $!; exit' TERM
  wait $! && kill -USR1 $$
) &
timer=$!
wait $worker
status=$?

if [ -n "$slow" ]; then
  # Git goes on. The worker removes this mark if it finishes in the time that it has left.
  echo "it did not finish within $patience seconds" >"$failures/$event.slow"
  (
    exec 3<&- 4>&-
    left=30
    while kill -0 $worker; do
      [ $((left -= 1)) -ge 0 ] || { kill -9 $worker; break; }
      sleep 1
    done
  ) &
  exit 0
fi
kill $timer
if [ $status != 0 ]; then
  { echo "exit status $status:"; head -n 20 "$output"; } >"$failures/$event.failed"
elif [ "$event" = pre-push ]; then
  cat "$output" >&4
fi
exit 0
`);

const SHELL_LINE = "^#! ?/[^ ]*(/env +|/)(ba|da|k|z)?sh( -[eux]+)?$";
const SEEKS_ITSELF = [
  "readlink|realpath|BASH_SOURCE|ZSH_|[$][{]0:",
  "(^|[;&|(])[[:space:]]*([.]|source) ",
  "(exec|ls|sed|awk|tail|head|grep|cat|-L|-h) [^;&|>]*[$][{]?0",
].join("|");

/** Runs a hook that could not take our line. It keeps its name, its depth and its neighbours. */
export function handOver(hook: GitHook): string {
  return shell(`hooks=$(CDPATH= cd -P "#{0%/*}" && pwd) || exit
kept=$hooks${KEPT_SUFFIX}
for file in "$hooks"/* "$hooks"/.[!.]*; do
  case $file in *.sample | */${hook}) continue ;; esac
  [ ! -e "$file" ] || [ -e "$kept/#{file##*/}" ] || ln -s "$file" "$kept/" 2>/dev/null
done
[ -x "$kept/${hook}" ] || exit 0
# A shell script gets its exact $0 too, unless it may use that to find or read its own file.
if [ -z "$GIT_CHECKPOINT_KEPT" ] && read -r first <"$kept/${hook}" &&
  printf '%s\\n' "$first" | grep -Eq '${SHELL_LINE}' &&
  ! grep -Eq '${SEEKS_ITSELF}' "$kept/${hook}"; then
  export GIT_CHECKPOINT_KEPT="$kept/${hook}"
  exec #{first#??} -c 'eval "$(cat "$GIT_CHECKPOINT_KEPT")"' "$0" "$@"
fi
exec "$kept/${hook}" "$@"`);
}
