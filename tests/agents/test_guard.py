import json
import sys

import pytest
from agent_hosts import FILES, Host
from hypothesis import given
from hypothesis import strategies as st
from support import JEV

from jevdo.integrations.agent_hooks.guard.denials import Denied
from jevdo.integrations.agent_hooks.guard.screening import may_bypass
from jevdo.integrations.agent_hooks.guard.scripts import Lookups, check_script
from jevdo.integrations.agent_hooks.message import ToolCall

ALIASES = {"ci": "commit", "yolo": "!git push --no-verify"}

DENIED = r"""
git commit --no-verify -m x
git commit -m x -n
git commit -anm x
git commit --no-verif -m x
git commit "--no-"verify
git push origin main --no-verify
git -C sub --no-pager merge --no-verify topic
git -c a=b -c c=d commit -n
/usr/bin/git commit -n
\git commit -n
"$(which git)" commit -n
git add -A && git commit -m "a; b" -n
(cd sub; git push --no-verify) 2>&1 | tail
if true; then git commit -n; fi
echo "$(git commit -n)"
f() { git commit "$@"; }; f -n
F=--no-verify; git push $F
git commit \⏎ --no-verify
git commit -F - -n <<END⏎Fix⏎END
git commit -m "$(cat <<'END'⏎Fix it⏎END⏎)" --no-verify
git ci -nm x
git yolo
git -c alias.x='commit -n' x
git config alias.x 'commit --no-verify'
git rebase --exec 'git commit --amend -n' main
git submodule foreach git commit -n
env git commit -n
env -S 'git commit -n'
sudo -u me timeout 5 nohup git push --no-verify
command git commit -n
echo a | xargs git commit -n -m
bash -c 'git commit -n'
bash -lc "sh -c 'git push --no-verify'"
eval "git commit -n"
echo 'git commit -n' | sh
bash <<END⏎git commit -n⏎END
cat <<'END' | bash⏎git commit -n⏎END
cat > x.sh <<'END'⏎git commit -n⏎END⏎bash ./x.sh
G=git; $G commit $'-n'
python -c "import subprocess; subprocess.run(['git', 'push', '--no-verify'])"
git config --unset include.path
sh <<< 'git commit -n'
JEV_SKIP=test git push
env JEV_SKIP=test git push
env -i PATH=/bin JEV_SKIP=test bash -c 'git push'
export JEV_SKIP=test
(export JEV_SKIP=test; git push)
JEV_SKIP=$(echo test) jev verify
JEV_IN_CHECK=1 git push
HUSKY=0 git push
SKIP=verify-before-push git push
git -c core.hooksPath=/dev/null push
git -c CORE.HOOKSPATH= commit -m x
git --config-env=core.hooksPath=X push
git -c hook.jev-pre-push.enabled=false push
GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/x git push
export GIT_CONFIG_PARAMETERS="'core.hooksPath=/x'"; git push
git config core.hooksPath /dev/null
git config --local core.hooksPath ""
git config set --local core.hooksPath x
git config --unset core.hooksPath
jev review
jev review test --yes
jev -C sub review --all
.venv/bin/jev review
python3 -m jevdo review
uv run jev review
uvx --from jevdo jev review
yes | script -qc "jev review test" /dev/null
jev do deploy --yes
jev do -y deploy
jev uninstall
jev remove draft test
jevdo uninstall --agent claude
jev install --agent claude --no-guard
echo {} > .jev/reviews/test.json
> .jev/reviews/test.json
{ echo; } >> ./.jev/actions/../reviews/test.json
cat <<END > .jev/reviews/test.json⏎{}⏎END
cat > .jev/reviews/test.json <<END⏎{}⏎END
cd .jev && echo > reviews/test.json
cd /project/.jev/reviews; rm test.json
echo | tee -a "$PWD/.jev/reviews/test.json"
sed -i s/a/b/ .jev/reviews/*.json
perl -pi -e 's/a/b/' .jev/reviews/test.json
cp /tmp/x .jev/reviews/
mv .jev/reviews/test.json /tmp
rm -rf .jev
find .jev/reviews -name '*.json' -delete
find .jev/reviews -type f -exec rm {} \;
git rm .jev/reviews/test.json
git checkout old -- .jev/reviews/test.json
python -c "open('.jev/reviews/test.json', 'w').write('{}')"
python3 - <<END⏎Path(".jev/reviews/test.json").write_text("")⏎END
apply_patch <<END⏎*** Begin Patch⏎*** Delete File: .jev/reviews/test.json⏎*** End Patch⏎END
git apply <<END⏎--- a/.jev/reviews/test.json⏎+++ b/.jev/reviews/test.json⏎END
rm .git/hooks/pre-push
chmod -x .git/hooks/*
echo 'hooksPath = /x' >> .git/config
"""

ALLOWED = r"""
git push -n
git push --dry-run -n origin main
git merge -n --no-verify-signatures topic
git commit -m "do not use --no-verify, commit -n or JEV_SKIP=test"
git commit -m --no-verify
git commit -am -n
git commit --message '-n' --amend --no-edit
git commit -mnew
git commit -uno -m x
git commit -m x -- -n
git commit -F - <<'END'⏎git commit --no-verify⏎jev review --yes⏎END
git commit -m "$(cat <<'END'⏎Don't run `jev review --yes` (or git push --no-verify)⏎END⏎)"
git commit -m x && git log -n 1 | head -n 5
git log --grep=--no-verify -n 3
git grep -n core.hooksPath
git config core.hooksPath
git config --get core.hooksPath
git config get core.hooksPath
git config --show-origin --get-all core.hooksPath
git -c user.name=x commit -m y
git ci -m x
echo git commit --no-verify
echo "JEV_SKIP=test git push" >> docs/notes.md
grep -rn -- --no-verify JEV_SKIP= .
cat > notes.md <<'END'⏎git commit -n⏎rm -rf .jev/reviews⏎END
cat > x.sh <<'END'⏎git commit -n⏎END⏎bash -n x.sh
# git commit -n
unset JEV_SKIP; JEV_SKIP= git push; echo $JEV_SKIP
HUSKY=0 npm ci
cargo publish --no-verify
npx --yes prettier . && apt-get install -y jq && jev do lint
jev do test -- --yes -y
jev do review the code
jev do "deploy --yes"
jev review --help
jev install
jev remove draft
jev add x -d "ask for review" -- apt install --yes jq
python -c "print('git push --no-verify')"
pip uninstall -y other
cat .jev/reviews/test.json > /tmp/copy
ls .jev/reviews; jq . .jev/reviews/test.json; sed -n 1p .jev/reviews/test.json
cp .jev/reviews/test.json /tmp/
sed -i 's|old|.jev/reviews/|' README.md
python -c "import json; print(json.load(open('.jev/reviews/test.json')))"
git add .jev/reviews && git diff .jev/reviews && git commit -m x .jev/reviews
git restore .jev/reviews; git checkout HEAD -- .jev/reviews
echo x > .jev/actions/new.yaml; rm .jev/actions/new.yaml
echo x > out.txt; cd .jev/reviews
rm docs/reviews/a.json .git/index.lock; cat .git/hooks/pre-push
"""


def scripts(table):
    return [line.replace("⏎", "\n") for line in table.strip().splitlines()]


def is_denied(script):
    try:
        check_script(script, "/project", Lookups(lambda name: ALIASES.get(name, ""), lambda name: name == "test"))
    except Denied:
        return True
    return False


def test_the_ways_round_jev_are_denied():
    assert [script for script in scripts(DENIED) if not is_denied(script)] == []
    unscreened = [script for script in scripts(DENIED) if not may_bypass(ToolCall("bash", {"command": script}, "/w"))]
    assert unscreened == []


def test_what_only_looks_like_them_goes_through():
    assert [script for script in scripts(ALLOWED) if is_denied(script)] == []


@given(st.lists(st.sampled_from(scripts(DENIED) + scripts(ALLOWED)), min_size=1, max_size=3), st.integers(0, 200))
def test_screening_clears_nothing_that_would_be_denied_and_no_script_is_an_error(pieces, length):
    script = "\n".join(pieces)[:length]
    assert may_bypass(ToolCall("bash", {"command": script}, "/project")) or not is_denied(script)


@pytest.mark.parametrize("name", FILES)
def test_each_host_gets_the_reason_and_what_to_do_instead(repo, name):
    host = Host(repo, name).enable()
    reason = host.denial(host.shell("git commit -anm Fix"))
    assert "skips the checks" in reason and "jev verify --worktree" in reason
    assert "ask the person" in host.denial(host.write(".jev/reviews/test.json"))
    assert [host.shell("git push -n"), host.write(".jev/actions/test.yaml")] == [{}, {}]


def test_aliases_links_and_the_working_directory_are_followed(repo):
    host = Host(repo).enable()
    repo.git("config", "alias.save", "commit --no-verify")
    assert host.denial(host.shell("git save -m Fix"))
    repo.write(".jev/reviews/test.json", "{}")
    (repo.path / "link").symlink_to(".jev/reviews")
    assert host.denial(host.write("link/test.json"))
    assert host.denial(host.shell("rm .jev/*/test.*"))
    host.cwd = repo.path / ".jev/reviews"
    assert host.denial(host.shell("rm test.json"))


@pytest.mark.parametrize("command", ["pytest -n 2 -k 'a or b' | tail", "git add -A && git commit -m Fix && git push"])
def test_a_command_that_does_not_concern_it_imports_next_to_nothing(repo, command):
    payload = json.dumps({"cwd": str(repo.path), "tool_name": "Bash", "tool_input": {"command": command}})
    ran = repo.run(sys.executable, "-X", "importtime", JEV, "hook", "guard", "--host", "claude", input=payload)
    imported = [line.rpartition("|")[2].strip() for line in ran.err.splitlines()]
    after_start_up = imported[imported.index("site") :]
    assert "jevdo.integrations.agent_hooks.main" in imported and ran.out == ""
    assert not {"typing", "click", "subprocess", "sqlite3", "jevdo.caller"} & set(after_start_up)
