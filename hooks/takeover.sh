# Runs a commit's hooks, with jev in the place of a hook manager whose job an Action has taken over.
# jev decides that at each commit, from the staged library. On a branch without the Action the manager runs as before.

NOT_REPLACED=199

# run_commit_hooks OTHER HOOK ARGS...
run_commit_hooks() {
    other=$1 hook=$2
    shift 2
    if [ "$hook" = pre-commit ]; then
        registered=$(preks_registered_command)
        case $registered in *"--hook-type=pre-commit --") ;; *) run_registered ;; esac
        case $0 in
        *.legacy)
            run_registered
            run_under_pre_commit
            return
            ;;
        esac
        if [ -n "$registered" ] || is_pre_commits "$other"; then
            run_instead_of_pre_commit
            return
        fi
    fi
    run_other_then_jev "$@"
}

# The hook file that `pre-commit install` or `prek install` writes, for the usual configuration.
is_pre_commits() {
    [ -x "$1" ] && command -p grep -q hook-impl "$1" && ! command -p grep -qE -e '--cd|--config[= ]"?[^."]' "$1"
}

# With git 2.54 or later, prek registers its hook in git's config. Where `jev install` has disabled it, jev runs it.
preks_registered_command() {
    [ ! -e "$common/jev-hooks/replaces-pre-commit" ] || git config hook.prek-managed-pre-commit.command
}

run_registered() {
    [ -z "$registered" ] || /bin/sh -c "$registered" || exit
    registered=
}

run_instead_of_pre_commit() {
    run_jev hook pre-commit --instead-of pre-commit "" >&2
    status=$?
    if [ "$status" = "$NOT_REPLACED" ]; then
        run_registered
        run_other_then_jev
        return
    fi
    # The manager would have run the hook that it set aside.
    ! is_pre_commits "$other" || other=$other.legacy
    if [ "$status" != 0 ] || [ ! -x "$other" ] || is_jevs "$other"; then
        return "$status"
    fi
    judged=$(what_is_judged)
    "$other" || exit
    [ "$judged" = "$(what_is_judged)" ] || run_jev hook pre-commit >&2
}

# The manager has the hook file, and runs after jev. If an Action does its job, jev takes the file for the next commit.
run_under_pre_commit() {
    ! is_pre_commits "$other" || other=$other.legacy
    run_other_then_jev
    status=$?
    if staged_has --all-match -E -e 'effect.*fix' -e 'prek|pre.commit run' -- :/.jev/actions; then
        run_jev install >/dev/null </dev/null
    fi
    return "$status"
}

run_other_then_jev() {
    if [ "$hook" = commit-msg ] && ! may_check_messages; then
        [ ! -x "$other" ] || "$other" "$@"
        return
    fi
    if [ -x "$other" ]; then
        mark=$common/jev-hooks/judged-$$
        (offer_jev_to_node "$@" && exec "$other" "$@") </dev/null
        status=$?
        judged=
        if [ -f "$mark" ]; then
            read -r judged <"$mark"
            command -p rm -f "$mark"
        fi
        # lefthook writes its hooks again whenever its config has changed.
        is_jevs "$0" || run_jev install >/dev/null </dev/null
        [ "$status" = 0 ] || exit "$status"
        [ -z "$judged" ] || [ "$judged" != "$(what_is_judged "$@")" ] || return 0
    fi
    run_jev hook "$hook" "$@" >&2
}

# Most libraries check no message, and need not wait for Python to start.
may_check_messages() {
    staged_has -e commit-msg -- :/.jev
    [ $? != 1 ]
}

# Some git clients commit with --literal-pathspecs, under which `:/` would match nothing.
staged_has() {
    git --no-literal-pathspecs grep -q --cached "$@"
}

what_is_judged() {
    if [ "$hook" = commit-msg ]; then git hash-object -- "$1"; else git write-tree; fi
}

# However the other hook starts lint-staged or commitlint, Node loads takeover.cjs first.
offer_jev_to_node() {
    case $common in /*) ;; *) common=$PWD/$common mark=$PWD/$mark ;; esac
    case $common in *[\"\\]*) return 0 ;; esac
    JEV_TAKEOVER_VARIABLES=$(command -p awk 'BEGIN { for (name in ENVIRON) print name }')
    export JEV_TAKEOVER_VARIABLES JEV_TAKEOVER_PATH="$PATH" JEV_TAKEOVER_ROOT="$PWD"
    export JEV_TAKEOVER_HOOK="$hook" JEV_TAKEOVER_FILE="${1-}" JEV_TAKEOVER_MARK="$mark"
    export JEV_TAKEOVER_OPTION="--require \"$common/jev-hooks/takeover.cjs\""
    export NODE_OPTIONS="$JEV_TAKEOVER_OPTION ${NODE_OPTIONS-}"
}

# run_instead_of_node MARK HOOK FILE MANAGER CWD ARGS... For takeover.cjs. FILE is the message's, or empty.
run_instead_of_node() {
    mark=$1 hook=$2 file=$3
    shift 3
    run_jev hook "$hook" ${file:+"$file"} --instead-of "$@" >&2 || return
    what_is_judged "$file" >"$mark"
}
