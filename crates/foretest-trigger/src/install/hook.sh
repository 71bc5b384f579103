#!/bin/sh
# Managed by foretest: `foretest hook install` rewrites this file, and `foretest hook uninstall`
# removes it. It serves as post-commit, pre-commit and pre-push. A hook that was here before has
# `.before-foretest` added to its name, and runs first.

stage=${0##*/}
stage=${stage%%.*}
case $0 in */*) earlier=${0%/*} ;; *) earlier=. ;; esac
earlier=$earlier/$stage.before-foretest
status=0

# Git gives pre-push the refs on standard input, and every reader needs its own copy.
refs=
while [ "$stage" = pre-push ] && IFS= read -r line; do
  refs="$refs$line
"
done
with_input() {
  if [ "$stage" = pre-push ]; then printf %s "$refs" | "$@"; else "$@"; fi
}

if [ -x "$earlier" ]; then
  shell=$(sed -n '1s/^#! *\(.*[/ ][a-z]*sh\( .*\)\{0,1\}\)$/\1/p;q' "$earlier")
  if [ -n "$shell" ] && grep -q -e basename -e '0##' "$earlier" && ! grep -q BASH_SOURCE "$earlier"; then
    # It goes by its own name, so it is read with $0 unchanged.
    # shellcheck disable=SC2016,SC2086
    with_input env EARLIER_HOOK="$earlier" $shell -c '. "$EARLIER_HOOK"' "$0" "$@"
  else
    with_input "$earlier" "$@"
  fi
  status=$?
  # A refusal stands. After a commit there is nothing left to refuse.
  [ "$status" -ne 0 ] && [ "$stage" != post-commit ] && exit "$status"
fi

binary=foretest
[ -x "$binary" ] || binary=foretest
if ! command -v "$binary" >/dev/null; then
  echo "foretest: the program is gone, so no tests ran; install it again, or remove $0" >&2
  exit "$status"
fi

test_project() {
  folder=$1
  shift
  # Not every branch has the project.
  [ -d "$folder" ] || return 0
  with_input "$binary" -C "$folder" hook run --stage "$stage" "$@" || [ "$stage" = post-commit ] || exit
}

test_project .
exit "$status"
