"""Fixes at a commit: one attempt, no stash, and no edit lost."""

import os

import pytest
from pushing import add_remote, assert_allowed, assert_refused, install_hooks, users_state

TIDY = 'for file; do sed "s/ *$//" "$file" >"$TMP/tidy" && cat "$TMP/tidy" >"$file"; done'
LINES = [f"line {number}\n" for number in range(1, 31)]


def text(**changed):
    """Thirty lines, of which `l3="x"` replaces the third."""
    return "".join(f"{changed[f'l{n}']}\n" if f"l{n}" in changed else line for n, line in enumerate(LINES, 1))


def hooked(repo, run=TIDY, **keys):
    """A repository whose fix strips trailing spaces. It first runs $DURING in the user's checkout, once."""
    repo.env |= {"TMP": str(repo.path.parent), "DURING": ""}
    during = '(cd "$TMP/repo"; mkdir "$TMP/once" 2>/dev/null || exit 0; sh -c "$DURING"); '
    fix = {"effect": "fix", "paths": ["*.txt"], "hooks": ["pre-commit"]} | keys
    repo.action("tidy", run=during + run, **{key: value for key, value in fix.items() if value})
    for name in ("a.txt", "b.txt"):
        repo.write(name, text())
    repo.commit()
    install_hooks(repo)
    return repo


def stage(repo, name="a.txt", content=None):
    repo.write(name, content or text(l3="new  "))
    repo.git("add", "--", f":(literal){name}")


def commit(repo, *options, during=""):
    ran = repo.run("git", "commit", "-m", "Change", *options, env={"DURING": during})
    assert "Traceback" not in ran.text, ran.text
    return ran


def assert_committed(repo, *options, **how):
    ran = commit(repo, *options, **how)
    assert ran.code == 0, ran.text
    return ran.text


def assert_commit_refused(repo, because, *options):
    def state():
        files, _, refs, _ = users_state(repo)
        return files, refs, repo.git("ls-files", "--stage")

    before = state()
    ran = commit(repo, *options)
    assert ran.code == 1 and because in ran.text, ran.text
    assert state() == before
    return ran.text


def committed(repo, name="a.txt"):
    return repo.run("git", "show", f"HEAD:{name}").out


@pytest.mark.parametrize("how", ["staged", "-a", "a.txt", "--amend"])
def test_a_fixable_commit_takes_one_attempt_and_the_fix_stays(repo, how):
    hooked(repo).write("a.txt", text(l3="new  "))
    if how in ("staged", "--amend"):
        repo.git("add", "a.txt")
    assert "fixed and staged: a.txt" in assert_committed(repo, *([] if how == "staged" else [how]))
    assert committed(repo) == repo.read("a.txt") == text(l3="new")
    assert repo.git("status", "--porcelain") == repo.git("stash", "list") == ""
    if how == "staged":
        assert "+new\\n" in repo.jev("log", "--json").out


def test_unstaged_edits_are_merged_around_and_a_conflict_is_left_alone(repo):
    hooked(repo)
    on_disk = {
        "far.txt": text(l3="new  ", l23="mine  "),
        "near.txt": text(l3="new  ", l5="mine"),
        "same.txt": text(l3="mine  "),
        "-n x.txt": text(l3="new  "),
        "new\nline.txt": text(l3="new  "),
    }
    for name, content in on_disk.items():
        stage(repo, name)
        repo.write(name, content)
    stage(repo, "gone.txt")
    (repo.path / "gone.txt").unlink()
    repo.write("outside", "linked  \n")
    (repo.path / "link.txt").symlink_to(repo.path / "outside")
    repo.git("add", "link.txt")

    assert "left alone on disk for your edits: gone.txt, same.txt" in assert_committed(repo)
    for name, content in on_disk.items():
        assert committed(repo, name) == text(l3="new")
        assert repo.read(name) == content.replace("new  ", "new")
    assert repo.read("outside") == "linked  \n"
    assert not (repo.path / "gone.txt").exists()


def test_what_is_saved_during_the_hook_is_kept_and_not_committed(repo):
    stage(hooked(repo))
    repo.write("b.txt", text(l1="edited"))
    assert_committed(repo, during="echo saved >>a.txt; echo saved >>b.txt")
    assert committed(repo) == text(l3="new") and committed(repo, "b.txt") == text()
    assert repo.read("a.txt") == text(l3="new") + "saved\n"
    assert repo.read("b.txt") == text(l1="edited") + "saved\n"


@pytest.mark.parametrize(
    ("during", "because"), [("echo more >c; git add c", "the index changed"), (": >.git/index.lock", "index.lock")]
)
def test_another_git_during_the_hook_refuses_the_commit_before_any_write(repo, during, because):
    stage(hooked(repo))
    ran = commit(repo, during=during)
    assert ran.code == 1 and because in ran.text, ran.text
    assert repo.read("a.txt") == text(l3="new  ") and committed(repo) == text()


def test_a_kill_during_the_hook_leaves_everything_untouched(repo):
    stage(hooked(repo, f"{TIDY}; kill -KILL $PPID"))
    repo.write("a.txt", text(l3="new  ", l20="mine"))
    assert_commit_refused(repo, "")


def test_checks_see_the_fixed_content_and_no_untracked_file(repo):
    hooked(repo).action("test", run="! grep ' $' a.txt && test -e helper", effect="check", hooks=["pre-commit"])
    repo.commit()
    stage(repo)
    repo.write("helper", "")
    assert_commit_refused(repo, "test failed")
    repo.git("add", "helper")
    assert_committed(repo)


def test_a_fix_that_undoes_the_whole_change_is_refused(repo):
    stage(hooked(repo), content=text(l3="line 3  "))
    assert_commit_refused(repo, "would be empty")


def test_a_fix_that_never_settles_is_refused(repo):
    stage(hooked(repo, 'for file; do echo more >>"$file"; done'))
    assert_commit_refused(repo, "still changed files in round 3")


def test_fixes_take_turns_and_an_exit_code_counts_only_without_changes(repo):
    hooked(repo, f'if grep -q " $" "$@"; then {TIDY}; exit 1; fi')
    repo.action("lint", run='! grep -e " $" -e bad "$@"', effect="fix", paths=["*.txt"], hooks=["pre-commit"])
    repo.commit()
    stage(repo)
    assert_committed(repo)
    stage(repo, content=text(l3="bad  "))
    assert_commit_refused(repo, "lint failed")


def test_a_fix_may_write_only_what_it_is_given_or_declares(repo):
    generate = 'cat "$@" >b.txt; cat "$@" >made; chmod +x made'
    stage(hooked(repo, generate, paths=["a.txt"]))
    assert_commit_refused(repo, "b.txt, which it was not given")

    repo.action("tidy", run=generate, effect="fix", paths=["a.txt"], writes=["b.txt", "made"], hooks=["pre-commit"])
    repo.git("add", ".jev")
    repo.write("made", "mine\n")
    assert_commit_refused(repo, "made, which you have as an untracked file")
    (repo.path / "made").unlink()
    stage(repo, "b.txt", "for later\n")
    assert_commit_refused(repo, "b.txt, which is staged for a later commit", "a.txt", ".jev")

    repo.git("restore", "--staged", "--worktree", "b.txt")
    assert_committed(repo, "a.txt", ".jev")
    assert committed(repo, "made") == committed(repo, "b.txt") == repo.read("made") == text(l3="new  ")
    assert os.access(repo.path / "made", os.X_OK) and repo.git("status", "--porcelain") == ""


def test_no_check_rests_on_a_file_that_a_fix_made_and_the_commit_lacks(repo):
    hooked(repo, 'cat "$@" >made').action("test", run="test -e made", effect="check", hooks=["pre-commit"])
    repo.commit()
    stage(repo)
    assert "`writes` does not name" in assert_commit_refused(repo, "test failed")


def test_flags_line_ends_and_permissions_are_kept(repo):
    hooked(repo, TIDY.replace("s/ *$//", r"s/ *\(\r*\)$/\1/".replace(r"\r", "\r")))
    repo.git("config", "core.autocrlf", "true")
    stage(repo)
    stage(repo, "crlf.txt", b"one  \r\ntwo\r\n")
    (repo.path / "crlf.txt").chmod(0o600)
    stage(repo, "sparse.txt")
    repo.git("update-index", "--skip-worktree", "sparse.txt")
    (repo.path / "sparse.txt").unlink()
    assert_committed(repo)
    assert (repo.path / "a.txt").read_bytes() == text(l3="new").encode()
    assert (repo.path / "crlf.txt").read_bytes() == b"one\r\ntwo\r\n"
    assert (repo.path / "crlf.txt").stat().st_mode & 0o777 == 0o600
    assert committed(repo, "sparse.txt") == text(l3="new") and repo.git("status", "--porcelain") == ""


def test_what_a_clean_filter_strips_stays_on_disk(repo):
    hooked(repo).write(".gitattributes", "notebook.txt filter=strip\n")
    repo.git("config", "filter.strip.clean", "sed /^OUTPUT/d")
    stage(repo, "notebook.txt", "code  \nOUTPUT of a long run\n")
    assert "left alone" in assert_committed(repo)
    assert committed(repo, "notebook.txt") == "code\n"
    assert repo.read("notebook.txt") == "code  \nOUTPUT of a long run\n"


def test_asking_a_hook_for_help_fixes_nothing(repo):
    stage(hooked(repo))
    assert "Usage:" in repo.jev("hook", "pre-commit", "-h").out
    assert repo.read("a.txt") == text(l3="new  ")


def test_merges_and_picks_are_never_fixed_behind_gits_back(repo):
    hooked(repo, hooks=["pre-commit", "pre-push"])
    add_remote(repo)
    assert_allowed(repo)
    repo.git("switch", "-qc", "side")
    stage(repo)
    repo.commit()
    repo.git("switch", "-q", "main")
    stage(repo, "b.txt", "other\n")
    repo.commit()

    repo.git("cherry-pick", "side")
    assert "+new\n" in assert_refused(repo, because="tidy failed")
    repo.git("reset", "-q", "--hard", "HEAD~")

    repo.write(".git/hooks/pre-merge-commit", "#!/bin/sh\nexec .git/hooks/pre-commit\n", executable=True)
    ran = repo.run("git", "merge", "--no-edit", "side")
    assert ran.code == 1 and "tidy failed" in ran.text, ran.text
    assert_committed(repo)
    assert committed(repo) == text(l3="new") and repo.git("rev-parse", "HEAD^2")
    assert_allowed(repo)


def test_a_message_check_gets_the_file_and_its_refusal_leaves_the_fix_on_disk(repo):
    hooked(repo).action("message", run="grep -q ^feat:", effect="check", hooks=["commit-msg"])
    repo.commit()
    repo.write("a.txt", text(l3="new  "))
    ran = commit(repo, "-a")
    assert ran.code == 1 and "message failed" in ran.text, ran.text
    assert repo.read("a.txt") == text(l3="new") and repo.git("diff", "--cached") == ""
    repo.git("commit", "-am", "feat: change")
    assert commit(repo, "--amend").code == 1
    assert "message failed" in repo.run("git", "--literal-pathspecs", "commit", "--allow-empty", "-m", "bad").text


def test_outside_a_commit_a_rewrite_fails_and_only_jev_do_writes(repo):
    hooked(repo, "true; " + TIDY).action("test", run="true", effect="check", needs=["tidy"])
    repo.write("b.txt", "old  \n")
    repo.commit()
    stage(repo)
    for command in (["verify", "--staged"], ["verify", "--worktree"], ["do", "test"]):
        ran = repo.jev(*command)
        assert ran.code == 1 and "+new\n" in ran.text, ran.text
        assert repo.read("a.txt") == text(l3="new  ")

    assert repo.jev("do", "tidy", "--changed").code == 0
    assert repo.read("a.txt") == text(l3="new") and repo.read("b.txt") == "old  \n"
    assert repo.jev("do", "tidy").code == 0
    assert repo.read("b.txt") == "old\n"


def test_a_pass_on_the_staged_files_proves_nothing_of_the_rest(repo):
    hooked(repo, '! grep bad "$@"', effect="check", hooks=["pre-commit", "pre-push"], inputs=["b.txt"])
    add_remote(repo)
    assert_allowed(repo)
    stage(repo, content="bad\n")
    repo.commit()
    stage(repo, "b.txt")
    assert_committed(repo)
    assert_refused(repo)

    stage(repo, content="good\n")
    assert repo.jev("verify", "--worktree").code == 0
    assert "reused" in assert_committed(repo)
    stage(repo, "other.md")
    assert "tidy" not in assert_committed(repo)


def test_many_files_arrive_in_batches_each_once(repo):
    names = [f"sub/{number:04}{'x' * 200}" for number in range(1200)] + ["sub/-n", "sub/@list", "top"]
    for name in names:
        repo.write(name, "")
    (repo.path / "sub/link").symlink_to("-n")
    run = 'printf "%s\\n" "$@"; echo batch >&2; test "$1" != ./-n'
    repo.action("list", run=run, effect="check", paths=["sub", "top"], cwd="sub")
    ran = repo.jev("do", "list")
    expected = ["./-n", "./@list", "../top", *(name.removeprefix("sub/") for name in names[:1200])]
    assert ran.code == 1 and sorted(ran.out.split()) == sorted(expected)
    assert ran.err.count("batch\n") == 3


@pytest.mark.parametrize("effect", ["check", "fix", "change", "irreversible"])
def test_any_effect_gets_its_files_and_does_not_run_without_a_match(repo, effect):
    repo.write("a.txt", "")
    repo.write("b.md", "")
    repo.action("some", run="echo given", effect=effect, paths=["*.txt"])
    repo.action("none", run="echo given", effect=effect, paths=["*.rst"])
    repo.commit()
    matched = repo.jev("do", "some", "--yes")
    assert (matched.code, matched.out) == (0, "given a.txt\n"), matched.text
    unmatched = repo.jev("do", "none", "--yes")
    assert (unmatched.code, unmatched.out) == (0, ""), unmatched.text


def test_a_script_with_no_place_for_its_files_is_reported(repo):
    repo.draft("first", run='cat "$1"', effect="fix", paths=["*.txt"])
    ran = repo.jev("check")
    assert ran.code == 2 and "first.yaml:3" in ran.text and "place for only 1" in ran.text, ran.text


def test_the_matrix_has_a_job_for_a_hooked_fix(repo):
    repo.action("tidy", run="true", effect="fix", hooks=["pre-commit"])
    assert '"tidy"' in repo.jev("list", "--format", "github-matrix").out


def test_a_refusal_names_the_users_files_and_the_command_that_fixes_them(repo):
    hooked(repo, run=f'echo "$PWD/a.txt:3 in file://$PWD/b.txt"; {TIDY}', hooks=["pre-push"])
    add_remote(repo)
    stage(repo)
    repo.git("commit", "-qm", "Untidy")
    told = repo.run("git", "push", "origin", "HEAD").err
    assert "\na.txt:3 in file:///" in told and "reproduce it with `jev verify " in told
    assert "it would rewrite a.txt; `jev do tidy` fixes your files" in told
    assert "reproduce it" not in repo.jev("verify").err
    assert repo.jev("do", "tidy").code == 0 and repo.read("a.txt") == text(l3="new")
