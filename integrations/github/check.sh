#!/usr/bin/env bash
# The GitHub Action's work: install culens, analyze, find the baseline, check, and report. action.yml sets the CULENS_ variables.
set -euo pipefail

culens=${CULENS_PROGRAM:-culens}
name=${CULENS_NAME:-default}
comment=${CULENS_COMMENT:-auto}
reports=${RUNNER_TEMP:?}/culens-$name
# The compilers run the pull request's commands, and have no use for the token.
token=${GH_TOKEN:-}
unset GH_TOKEN

die() {
  echo "::error title=culens::$1"
  exit 2
}

# The runner reads commands from the log, which here holds names from the pull request.
run_culens() {
  local fence=culens-$SRANDOM$SRANDOM code=0
  echo "::stop-commands::$fence"
  "$culens" "$@" 2>&1 || code=$?
  echo "::$fence::"
  return $code
}

# A container job runs as another user than the one who owns the checkout, and git then refuses to read it.
# actions/checkout makes an exception for its own step only. This one lasts as long as this script.
trust_the_checkout() {
  ! git rev-parse --git-dir >/dev/null 2>&1 || return 0
  local settings=$RUNNER_TEMP/culens-$name.gitconfig own
  local usual=("${XDG_CONFIG_HOME:-${HOME:-}/.config}/git/config" "${HOME:-}/.gitconfig")
  [[ -z ${GIT_CONFIG_GLOBAL:-} ]] || usual=("$GIT_CONFIG_GLOBAL")
  : >"$settings"
  for own in "${usual[@]}"; do
    git config --file "$settings" --add include.path "$own"
  done
  # Each submodule would need an entry of its own.
  git config --file "$settings" --add safe.directory '*'
  export GIT_CONFIG_GLOBAL=$settings
}

install_culens() {
  local folder=$RUNNER_TEMP/culens-$name.program
  "${BASH_SOURCE[0]%/*}/../install.sh" "$folder" "${CULENS_ARCHIVE:-}" || die "cannot install culens; see the log"
  culens=$folder/bin/culens
  echo "installed=$culens" >>"${GITHUB_OUTPUT:?}"
  echo "$folder/bin" >>"${GITHUB_PATH:?}"
}

base_commit() {
  local parent commit=${CULENS_BASE_COMMIT:-}
  # A shallow checkout hides its parents from rev-parse.
  parent=$(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' | sed -n 1p)
  # A pull request is checked out merged into its base's tip, which can be newer than the one in the event.
  if [[ ${GITHUB_REF:-} == refs/pull/*/merge && $(git rev-parse HEAD) == "${GITHUB_SHA:-}" || $commit =~ ^0*$ ]]; then
    commit=$parent
  fi
  echo "$commit"
}

record_base() {
  git cat-file -e "$1^{commit}" 2>/dev/null || git fetch --quiet --no-tags --no-recurse-submodules --depth=1 origin "$1" ||
    die "cannot fetch the base commit $1; check out with fetch-depth: 0"
  run_culens history "$1" --max-count 1 --db .culens/culens.db ${CULENS_CONFIGURE:+--configure "$CULENS_CONFIGURE"} \
    --format json -o "$reports/base.json" "${selection[@]}" || die "cannot analyze the base commit; see the log"
  if [[ -z ${CULENS_CONFIGURE:-} ]] && grep -q '"recorded_before":false' "$reports/base.json"; then
    echo "::notice title=culens::The base commit was not in the cache, and was compiled with this change's" \
      "commands. Set 'configure' to see changes of flags and targets then too."
  fi
}

github_api() { GH_TOKEN=$token gh api "$@"; }

# One comment for each name, kept up to date. A harmless change starts none.
post_comment() {
  local marker="<!-- culens ${name//[^[:alnum:]._]/_} -->" issues=repos/$GITHUB_REPOSITORY/issues found
  { echo "$marker" && cat "$reports/report.md"; } >"$reports/comment.md"
  # Anyone can write the marker. A personal token has a login, and the workflow's own writes as a bot.
  local author='.user.type == "Bot"' login
  ! login=$(github_api user --jq .login 2>/dev/null) || author=".user.login == \"$login\""
  found=$(github_api --paginate "$issues/$CULENS_PULL_REQUEST/comments" \
    --jq ".[] | select($author) | select(.body | startswith(\"$marker\")) | .id") || return
  if [[ -n $found ]]; then
    github_api --silent --method PATCH "$issues/comments/${found%%$'\n'*}" --field "body=@$reports/comment.md"
  elif [[ $comment == always || $verdict == fail ]] || grep -qx '### Warnings' "$reports/report.md"; then
    github_api --silent --method POST "$issues/$CULENS_PULL_REQUEST/comments" --field "body=@$reports/comment.md"
  fi
}

[[ $comment =~ ^(auto|always|never)$ ]] || die "'comment' has to be auto, always or never"
mkdir -p "$reports"
trust_the_checkout
if [[ $culens != culens ]]; then
  [[ -z ${CULENS_ARCHIVE:-} ]] || die "set either 'culens' or 'archive', not both"
  command -v "$culens" >/dev/null || die "there is no program $culens; correct 'culens', or leave it out"
elif [[ -n ${CULENS_ARCHIVE:-} ]] || ! command -v culens >/dev/null; then
  install_culens
fi

selection=(--device-only)
[[ -z ${CULENS_COMPILE_COMMANDS:-} ]] || selection+=(-p "$CULENS_COMPILE_COMMANDS")
[[ -z ${CULENS_ARCH:-} ]] || selection+=(--arch "$CULENS_ARCH")
while IFS= read -r argument; do
  [[ -z ${argument%$'\r'} ]] || selection+=("${argument%$'\r'}")
done <<<"${CULENS_ARGUMENTS:-}"

case ${CULENS_BASELINE:-} in
none) baseline=(--no-baseline) ;;
"")
  git rev-parse --git-dir >/dev/null ||
    die "there is no git checkout to find the base commit in; install git before actions/checkout, or set 'baseline'"
  base=$(base_commit)
  [[ -n $base ]] || die "this commit has no parent to compare with; set 'baseline'"
  record_base "$base"
  baseline=(--baseline "$base")
  ;;
*) baseline=(--baseline "$CULENS_BASELINE") ;;
esac

# Code 1 is a unit that did not compile, which the check reports.
run_culens analyze --db .culens/culens.db --format json -o "$reports/run.json" "${selection[@]}" ||
  (($? == 1)) || die "cannot analyze the project; see the log"

verdict=pass
run_culens check latest --db .culens/culens.db "${baseline[@]}" --also "markdown=$reports/report.md" \
  --also "html=$reports/report.html" --also "json=$reports/report.json" --also "sarif=$reports/report.sarif" \
  --also "junit=$reports/junit.xml" || {
  (($? == 1)) || die "cannot check the run; see the log"
  verdict=fail
}

run_culens prune --db .culens/culens.db --max-size "${CULENS_CACHE_SIZE:-1G}" || die "cannot prune the cache; see the log"
cat "$reports/report.md" >>"${GITHUB_STEP_SUMMARY:?}"
printf 'verdict=%s\nreports=%s\n' "$verdict" "$reports" >>"${GITHUB_OUTPUT:?}"
if [[ -n ${CULENS_PULL_REQUEST:-} && $comment != never ]]; then
  post_comment || echo "::warning title=culens::Cannot comment: that needs gh and 'pull-requests: write'," \
    "which a fork's token lacks. The report is in the job's summary."
fi
[[ $verdict == pass ]]
