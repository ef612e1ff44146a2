"""Ways in which a command reaches the script `tools/goal.sh`: the command, and the files on the way."""

import json

GOAL = "tools/goal.sh"


def package(scripts, **keys):
    return json.dumps({"name": "root", "version": "1.0.0", "scripts": scripts, **keys})


def via(body):
    return "tools/run.sh", {"tools/run.sh": f"#!/bin/bash\n{body}\n"}


SHELL = {
    "direct": (GOAL, {}),
    "interpreter": (f"bash -euo pipefail {GOAL}", {}),
    "bash -c": ("bash -ec 'cd tools && sh ./goal.sh'", {}),
    "source": (f". {GOAL}", {}),
    "env": (f"env -u A B=1 timeout 60 nice -n 1 {GOAL}", {}),
    "env -C": ("env -C tools ./goal.sh", {}),
    "subshell cd": (f"(cd /; true); {GOAL}", {}),
    "pushd": (f"pushd tools; popd; {GOAL}", {}),
    "cd on one branch": (f"if false; then cd tools; fi; {GOAL}", {}),
    "variable": (f'script={GOAL}; "$script"', {}),
    "either value": (f'if true; then s={GOAL}; else s=other; fi; "$s"', {}),
    "default value": (f'"${{SCRIPT:-{GOAL}}}"', {}),
    "array": (f'cmd=(bash {GOAL}); "${{cmd[@]}}"', {}),
    "unknown name": ('name=$(printf goal); "tools/$name.sh"', {}),
    "unknown launcher": (f"$LAUNCHER {GOAL}", {}),
    "glob loop": ('for s in tools/*.sh; do bash "$s"; done', {}),
    "directory loop": ('for d in tools; do (cd "$d" && ./goal.sh); done', {}),
    "function": (f'run() {{ "$@"; }}; run {GOAL}', {}),
    "trap": (f"trap '{GOAL}' EXIT", {}),
    "eval": (f'eval "$(cat {GOAL})"', {}),
    "substitution": (f'echo "$({GOAL})"', {}),
    "pipe": (f"cat {GOAL} | bash", {}),
    "redirect": (f"true && bash < {GOAL}", {}),
    "process substitution": (f"source <(cat {GOAL})", {}),
    "heredoc": (f"bash <<'END'\n{GOAL}\nEND", {}),
    "xargs": ("ls tools/*.sh | xargs -n1 bash", {}),
    "find": ("find tools -name '*.sh' -exec sh {} \\;", {}),
    "PATH": ('PATH="$PWD/tools:$PATH" goal.sh', {}),
    "BASH_ENV": (f"BASH_ENV={GOAL} bash -c true", {}),
    "git root": ('cd tools; "$(git rev-parse --show-toplevel)/tools/goal.sh"', {}),
    "dirname": via('"$(dirname "$0")/goal.sh"'),
    "backticks": via("`dirname $0`/goal.sh"),
    "trimmed": via('"${0%/*}/goal.sh"'),
    "cd and pwd": via('D=$( cd -- "$( dirname -- "${BASH_SOURCE[0]}" )" &> /dev/null && pwd )\n"$D/goal.sh"'),
    "readlink": via('root="$(dirname "$(readlink -f "$0")")/.."\ncd "$root"\nexec tools/goal.sh'),
    "dispatch": via('main() { ./tools/goal.sh; }\n"${1:-main}"'),
    "long script": via("true\n" * 1500 + GOAL),
    "sourced variable": (". tools/env.sh; $GOAL", {"tools/env.sh": 'GOAL="$(dirname "${BASH_SOURCE[0]}")/goal.sh"'}),
}
PYTHON = {
    "subprocess": ("python3 tools/a.py", {"tools/a.py": f"import subprocess\nsubprocess.run(['bash', '{GOAL}'])"}),
    "sibling": ("python3 tools/a.py", {"tools/a.py": "import b", "tools/b.py": f"import os\nos.system('{GOAL}')"}),
    "sibling in a package": (
        "python3 shop/a.py",
        {"shop/__init__.py": "", "shop/a.py": "from b import os", "shop/b.py": f"import os\nos.system('{GOAL}')"},
    ),
    "pathlib": (
        "python3 -m tools.a",
        {"tools/a.py": "import pathlib, subprocess\nsubprocess.call([pathlib.Path(__file__).parent / 'goal.sh'])"},
    ),
    "inline": ("cd tools; python3 -c 'import b'", {"tools/b.py": "import os\nos.system('./goal.sh')"}),
}
NODE = {
    "require": (
        "node tools/a",
        {"tools/a.js": "require('./lib')", "tools/lib/index.js": f"require('child_process').execSync('{GOAL}')"},
    ),
    "import": (
        "node tools/a.mjs",
        {
            "tools/a.mjs": "import './b.mjs'",
            "tools/b.mjs": f"import {{spawnSync}} from 'node:child_process'\nspawnSync('sh', ['{GOAL}'])",
        },
    ),
}
MAKE = {
    "recipe": ("make a", {"Makefile": f"a:\n\t@-{GOAL}\n"}),
    "default goal": ("make", {"Makefile": f".DEFAULT_GOAL := b\na:\n\ttrue\nb: ; {GOAL}\n"}),
    "prerequisite": ("make -j2 a", {"Makefile": f"a: | b\nb::\n\ttrue\nb::\n\t{GOAL}\n"}),
    "variables": ("make a", {"Makefile": "D := $(CURDIR)/tools\nS = $(addsuffix .sh,goal)\na:\n\t${D}/$(S)\n"}),
    "override": (f"make a S={GOAL}", {"Makefile": "S = true\na:\n\t$(S)\n"}),
    "conditional": ("make a", {"Makefile": f"ifeq (1,2)\nS = true\nelse\nS = {GOAL}\nendif\na:\n\t$(S)\n"}),
    "pattern": ("make run-goal", {"Makefile": "run-%:\n\ttools/$*.sh\n"}),
    "catch-all": ("make goal", {"Makefile": "%:\n\ttools/$@.sh\n"}),
    "define": ("make a", {"Makefile": "define run\n\ttools/$(1).sh\nendef\na:\n\t$(call run,goal)\n"}),
    "generated": ("make a", {"Makefile": f"define rule\n$(1):\n\t{GOAL}\nendef\n$(eval $(call rule,a))\n"}),
    "include": ("make a", {"Makefile": "include mk/*.mk\n", "mk/a.mk": f"a:\n\t{GOAL}\n"}),
    "recursive": ("make a", {"Makefile": "a:\n\t$(MAKE) -C tools b\n", "tools/Makefile": "b:\n\t./goal.sh\n"}),
    "-f": ("make -f ci.mk", {"ci.mk": f"a:\n\tif true; then \\\n\t  {GOAL}; \\\n\tfi\n"}),
    "shell function": ("make a", {"Makefile": f"X := $(shell {GOAL})\na:\n\ttrue\n"}),
    "one shell": ("make a", {"Makefile": ".ONESHELL:\na:\n\tcd tools\n\t./goal.sh\n"}),
    "unknown stem": ('make "run-$(printf goal)"', {"Makefile": "run-%:\n\ttools/$*.sh\n"}),
    "many stems": (
        "make",
        {"Makefile": f"a: {' '.join(f'run-{n}' for n in range(40))} run-goal\nrun-%:\n\t-tools/$*.sh\n"},
    ),
    "computed prerequisite": ("make", {"Makefile": f"a: $(shell printf b)\nb:\n\t{GOAL}\n"}),
    "unknown goal": ('make "$(printf b)"', {"Makefile": f"a:\n\ttrue\nb:\n\t{GOAL}\n"}),
}
NPM = {
    "script": ("npm test", {"package.json": package({"test": "npm run -s a", "a": GOAL})}),
    "hook": ("npm run a", {"package.json": package({"a": "true", "prea": GOAL})}),
    "arguments": (f"npm run a -- {GOAL}", {"package.json": package({"a": "sh"})}),
    "from below": ("cd tools && npm run a", {"package.json": package({"a": GOAL})}),
    "prefix": ("npm --prefix tools run a", {"tools/package.json": package({"a": "./goal.sh"})}),
    "workspace": (
        "npm run a -w tool",
        {
            "package.json": package({}, workspaces=["t*"]),
            "tools/package.json": package({"a": "./goal.sh"}, name="tool"),
        },
    ),
}
JUST = {
    "dependency": ("just a", {"justfile": f"alias a := b\nb: c\n[private]\nc:\n  @{GOAL}\n"}),
    "parameter": ("just a", {"Justfile": "d := 'tools'\na: (b 'goal')\nb name:\n  {{ d / name }}.sh\n"}),
    "shebang": ("just", {".justfile": "a:\n  #!/bin/sh\n  cd tools\n\n  ./goal.sh\n"}),
    "import": ("just a", {"justfile": "import 'more.just'\n", "more.just": f"a:\n  {GOAL}\n"}),
    "module": ("just tools a", {"justfile": "mod tools\n", "tools/mod.just": "a:\n  ./goal.sh\n"}),
}
TASK = {
    "deps": ("task a", {"Taskfile.yml": f"version: '3'\ntasks:\n  a: {{deps: [b]}}\n  b: {GOAL}\n"}),
    "vars": (
        "task",
        {
            "Taskfile.yaml": "version: '3'\ntasks:\n  default:\n    cmds:\n      - task: b\n        vars: {N: goal}\n"
            "  b:\n    dir: tools\n    cmd: ./{{.N}}.sh\n"
        },
    ),
    "a variable for task alone": (
        f"S={GOAL}; task a S=other.sh; sh $S",
        {"Taskfile.yml": "version: '3'\ntasks:\n  a: echo\n", "other.sh": "true"},
    ),
    "include": (
        "task t:a",
        {
            "Taskfile.yml": "version: '3'\nincludes:\n  t: {taskfile: ./tools, dir: ./tools}\n",
            "tools/Taskfile.yml": "version: '3'\ntasks:\n  a: ./goal.sh\n",
        },
    ),
}
POE = {
    "sequence": ("poe a", {"pyproject.toml": f'[tool.poe.tasks]\na = ["_b"]\n_b = {{shell = "{GOAL}"}}\n'}),
    "include": (
        "poe a",
        {"pyproject.toml": '[tool.poe]\ninclude = "more.toml"\n', "more.toml": f'[tool.poe.tasks]\na = "sh {GOAL}"\n'},
    ),
}
_MEMBERS = {
    "package.json": package({}),
    "pnpm-workspace.yaml": "packages: [tools, web]",
    "tools/package.json": package({"build": "./goal.sh"}, name="@x/tools"),
    "web/package.json": package({"test": "true"}, name="web", dependencies={"@x/tools": "*"}),
}
# These runners install things when they run, so their routes are only read.
READ_ONLY = {
    "pnpm filter": ("pnpm --filter @x/tools build", _MEMBERS),
    "pnpm recursive": ("pnpm -r run /^bui/", _MEMBERS),
    "pnpm exec": ("pnpm -F ./tools exec sh goal.sh", _MEMBERS),
    "turbo": ("npx turbo run test -F web", _MEMBERS | {"turbo.json": '{"tasks": {"test": {"dependsOn": ["^build"]}}}'}),
    "yarn binary": ("yarn tsx tools/a.ts", {"tools/a.ts": f"execSync(`{GOAL}`)"}),
    "run-s": ("npm test", {"package.json": package({"test": "run-s a:*", "a:b": GOAL})}),
    "concurrently": ("bun run a", {"package.json": package({"a": "concurrently 'npm:b*'", "b1": GOAL})}),
    "start-server-and-test": (
        "npm test",
        {"package.json": package({"test": "start-test 3000 'npm run a'", "a": GOAL})},
    ),
    "its server": ("npm run a", {"package.json": package({"a": "start-server-and-test b :80 c", "b": GOAL})}),
    "postinstall": ("npm ci", {"package.json": package({"postinstall": GOAL})}),
    "tox factor": ("tox -e py312-b", {"tox.ini": f"[testenv]\ncommands =\n a: true\n b: {{toxinidir}}/{GOAL}\n"}),
    "tox reference": (
        "TOXENV=a2 tox",
        {"tox.ini": f"[base]\nc = {GOAL}\n[testenv:a{{1-3}}]\ncommands = {{[base]c}} {{posargs}}\n"},
    ),
    "tox toml": ("uvx tox -m l", {"tox.toml": f'[env.a]\nlabels = ["l"]\ncommands = [["sh", "{GOAL}"]]\n'}),
    "nox": (
        "pipx run nox -s a-b",
        {
            "noxfile.py": f"import nox\ndef go(s):\n s.run('sh', '{GOAL}')\n@nox.session\ndef c(s):\n go(s)\n"
            "@nox.session(name='a-b')\ndef a_b(s):\n s.notify('c')\n"
        },
    ),
    "pdm": ("pdm run a", {"pyproject.toml": f'[tool.pdm.scripts]\na.composite = ["b"]\nb = "true"\npre_b = "{GOAL}"'}),
    "hatch": (
        "hatch run +py=3.12 e:a",
        {"hatch.toml": f'[envs.default.scripts]\nb = "{GOAL}"\n[envs.e.scripts]\na = ["- b {{args}}"]\n'},
    ),
    "mise": (
        "mise r x",
        {"mise.toml": '[tasks.a]\nalias = "x"\ndepends = ["b:*"]\n', "mise-tasks/b/c": f"#!/bin/sh\n{GOAL}\n"},
    ),
    "pre-commit": (
        "pre-commit run --all-files",
        {".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks:\n  - {{id: a, entry: {GOAL}, language: script}}"},
    ),
    "composer": ("composer a", {"composer.json": json.dumps({"scripts": {"a": ["@b"], "b": GOAL}})}),
    "rake": ("bundle exec rake a", {"Rakefile": f"task(:a) {{ sh '{GOAL}' }}"}),
    "cargo alias": (
        "cargo xtask",
        {
            ".cargo/config.toml": '[alias]\nxtask = "run --package xtask --"',
            "xtask/Cargo.toml": "[package]",
            "xtask/src/main.rs": f'fn main() {{ Command::new("{GOAL}"); }}',
        },
    ),
    "unknown wrapper": (f"docker run image {GOAL}", {}),
    "broken shell": (f"if (( ; then\n{GOAL}", {}),
    "broken task file": ("npm test", {"package.json": f'{{"scripts": {{"test": "{GOAL}",}}'}),
}
BY_PROGRAM = {
    "bash": SHELL,
    "python3": PYTHON,
    "node": NODE,
    "make": MAKE,
    "npm": NPM,
    "just": JUST,
    "task": TASK,
    "poe": POE,
}
