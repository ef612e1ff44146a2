# Shared by jev's git hooks. They set $common, the git directory, and may run with nothing but git on PATH.

is_jevs() {
    [ -x "$1" ] && { read -r _ && read -r mark; } <"$1" && [ "$mark" = "# Installed by jev." ]
}

# A jev that fails is asked for its version: it may have lost its Python, and then has not read its stdin.
run_jev() {
    IFS= read -r program <"$common/jev-hooks/program"
    if [ -x "$program" ]; then
        "$program" "$@" && return
        jev_status=$?
        if [ "$jev_status" -gt 128 ] || is_working "$program"; then
            return "$jev_status"
        fi
    fi
    program=$(working_jev_on_path) || {
        echo "jev: the jev that installed this hook is gone or broken, and there is none on PATH ($PATH)" >&2
        echo "  install jevdo and run \`jev install\` again, or use git's --no-verify" >&2
        exit 1
    }
    echo "jev: the jev that installed this hook is gone or broken; using $program until you run \`jev install\`" >&2
    "$program" "$@"
}

is_working() {
    "$1" --version </dev/null >/dev/null 2>&1
}

working_jev_on_path() (
    set -f
    IFS=:
    for directory in $PATH; do
        if [ -x "$directory/jev" ] && is_working "$directory/jev"; then
            printf '%s\n' "$directory/jev"
            return
        fi
    done
    return 1
)

# run_after OTHER HOOK ARGS... The other hook goes first, because it may stage more. Both get the whole of stdin.
run_after() {
    case $2 in pre-commit | commit-msg)
        . "$common/jev-hooks/takeover.sh"
        run_commit_hooks "$@"
        return
        ;;
    esac
    other=$1 hook=$2
    shift 2
    if [ ! -x "$other" ] && [ ! -d "$common/lfs/objects" ]; then
        run_jev hook "$hook" "$@" >&2
        return
    fi
    refs=
    case $hook in pre-push | post-rewrite) refs=$(command -p cat) ;; esac
    if [ -x "$other" ]; then
        print_refs | "$other" "$@"
        status=$?
        # lefthook writes its hooks again whenever its config has changed.
        is_jevs "$0" || run_jev install >/dev/null </dev/null
        [ "$status" = 0 ] || exit "$status"
    elif [ "$hook" = pre-push ] && [ -n "$refs" ] && [ -d "$common/lfs/objects" ] && command -v git-lfs >/dev/null; then
        # Git LFS adds its own hook only where there is none, and without it a push uploads no large files.
        print_refs | git lfs pre-push "$@" || exit
    fi
    print_refs | run_jev hook "$hook" "$@" >&2
}

print_refs() {
    [ -z "$refs" ] || printf '%s\n' "$refs"
}

# run_in_place HOOK ARGS... The earlier hook keeps its name, its depth and, through links, its neighbours.
run_in_place() {
    earlier=$common/hooks.before-jev
    if [ -x "$earlier/$1" ]; then
        for file in "$common"/hooks/* "$common"/hooks/.[!.]*; do
            name=${file##*/}
            case $name in pre-commit | commit-msg | pre-push | post-commit | post-merge | post-rewrite) continue ;; esac
            case $name in *.sample | pre-commit.legacy) continue ;; esac
            [ ! -e "$file" ] || [ -e "$earlier/$name" ] || command -p ln -sf "../hooks/$name" "$earlier/$name"
        done
    fi
    running=$1
    run_after "$earlier/$1" "$@" && take_back_replaced_hooks
}

# `lefthook install` and its like write over hook files, and git before 2.54 then has no other way to start jev.
take_back_replaced_hooks() {
    for name in pre-commit pre-push commit-msg; do
        file=$common/hooks/$name
        if [ ! -e "$file" ] || is_jevs "$file" || is_jevs "$file.legacy"; then continue; fi
        case $(git hook list "$name" 2>/dev/null) in *"jev-$name"*) continue ;; esac
        echo "jev: another tool has replaced the $name hook; from now on both run" >&2
        run_jev install >/dev/null </dev/null
        if [ "$name" = pre-commit ] && [ "$running" = commit-msg ]; then
            run_jev verify --staged >&2 || return
        fi
        return 0
    done
}

overridden_hooks_path() {
    git config --type=path --get-all core.hooksPath | {
        found=$common/hooks
        while IFS= read -r path; do
            case $path in */jev-hooks/forward) ;; *) found=$path ;; esac
        done
        printf '%s\n' "$found"
    }
}
