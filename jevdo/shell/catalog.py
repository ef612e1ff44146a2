"""What well-known programs do. An entry is a program and its subcommands; `a|b` lists alternatives."""

# Entries are separated by commas or line ends. The longest entry that matches a command decides.
COMMANDS = {
    "harmless": r"""
        :|.|[|true|false|test|echo|printf|cd|pushd|popd|pwd|set|unset|export|local|declare|readonly|shift|exit|return
        trap|wait|sleep|read|type|which|command|hash|umask|ulimit|shopt|break|continue|getopts|let|exec|source|alias
        cat|ls|head|tail|grep|egrep|fgrep|rg|wc|sort|uniq|cut|tr|awk|gawk|sed|jq|yq|diff|cmp|comm|find|fd|tee|column
        dirname|basename|realpath|readlink|date|uname|whoami|id|env|printenv|nproc|getconf|seq|expr|bc|mktemp|mkdir
        tput|clear|stat|file|du|df|tree|paste|xargs|hostname|mapfile|sha256sum|shasum|md5sum|base64|time|arch|rev
        git status|diff|ls-files|grep|rev-parse|check-ignore|check-attr|diff-files|diff-index|config|branch|remote
        is-ci|touch|only-allow|wait-on|setopt|emulate|print|ps|pgrep|lsof|getent|yes|nl|tac, git symbolic-ref|ls-remote
        goreleaser man|completion|jsonschema|schema|healthcheck, cargo pkgid|outdated, gh api, gh run list|view|watch
        gh release|pr view|list
        go env|version|list|doc, go mod graph|why, cargo metadata|tree|version, rustup show, rustc
        pip list|freeze|show|check, uv tree|version, uv pip list|freeze|show|check, poetry show|env
        npm ls|list|view|whoami|outdated, pnpm ls|list|outdated, docker ps|images|version|info
        coverage report|combine|erase|xml|html|json|lcov, c8|nyc report|check-coverage|merge, cover, diff-cover
        kubectl get|describe|version|diff, helm list|version|template, terraform|tofu version|show|output
    """,
    "lints": """
        ruff|flake8|pflake8|pylint|pyflakes|pycodestyle|pydocstyle|mypy|dmypy|pyright|basedpyright|pytype|pyre|bandit
        ty|pyrefly|zuban check, vulture|deptry|interrogate|lint-imports|slotscheck|refurb|pyroma|check-manifest|tach
        codespell|typos|cspell|misspell|vale|proselint|alex|doc8|rstcheck|sphinx-lint|pymarkdown|mdl|lychee
        mypy.stubtest
        validate-pyproject|check-jsonschema|check-wheel-contents|pip-audit|safety|semgrep|zizmor|gitleaks|radon|xenon
        twine|poetry check, reuse lint, pre-commit|pre_commit|prek run|validate-config|validate-manifest, hatch check
        lefthook run, hk check, trunk check, editorconfig-checker|ec|shellcheck|checkbashisms|bashate|checkmake
        eslint|eslint_d|oxlint|xo|standard|ts-standard|semistandard|jshint|tslint|stylelint|knip|publint|attw|depcheck
        tsd|tstyche|flow|svelte-check|madge|depcruise|sherif|markdownlint-cli2|markdownlint-cli|remark|ts-prune
        size-limit
        biome|rome check|lint|ci|format, deno lint|check, astro check, next|ng|expo|vue-cli-service lint, vp lint|check
        nuxi|nuxt typecheck, manypkg check, syncpack lint|list-mismatches, npm|pnpm|yarn audit, dprint check
        go vet, go mod verify, staticcheck|golint|revive|errcheck|govulncheck|gosec|ineffassign|gocritic|gocyclo|nilaway
        golangci-lint, buf lint|breaking, goreleaser check, cargo clippy|check|deny|audit|machete|udeps|shear|spellcheck
        cargo semver-checks|msrv|verify-project, cargo-deny|cargo-machete|cargo-audit, taplo lint|check
        tombi lint|check
        rubocop|standardrb|reek|brakeman|bundler-audit|bundle-audit|steep|srb|erb_lint, bundle audit
        ktlint|detekt|checkstyle|pmd|phpstan|psalm|phpcs|phpmd, composer validate, mix credo|dialyzer|sobelow
        clang-tidy|cppcheck|cpplint|luacheck|selene|hlint|perlcritic, dart|flutter analyze, sqlfluff lint
        terraform|tofu validate, tflint|tfsec|checkov|trivy|kubeconform|kubeval|conftest, helm|ct|spectral|redocly lint
        template-oss-check|linkchecker|htmltest|ls-lint|ast-grep|addlicense|license-eye|go-licenses, setup.py check
        cargo lcheck|lclippy, promtool check
        check-sdist|pyspelling|numpydoc|pydoclint|ssort|lockfile-lint|statix|deadnix
        packer validate
        prettier|gofmt|gofumpt|goimports|golines|shfmt|clang-format|autopep8|yapf|autoflake|docformatter
    """,
    "tests": """
        pytest|py.test|unittest|nose2|nosetests|doctest|ward|behave|trial|stestr|green|robot|virtue, hatch test
        jest|vitest|mocha|_mocha|ava|tap|tape|uvu|jasmine|karma|qunit|borp|lab|cucumber-js|wdio|testcafe|wtr|bats
        shellspec
        playwright|bun|deno|ng|react-scripts|ember|vp|hardhat|forge|npm|pnpm|yarn test, npm t, cypress run
        go test, gotestsum|ginkgo|gotest|richgo, cargo test|t|nextest|tarpaulin|llvm-cov|miri|insta
        cross|wasm-pack test
        rspec|cucumber|phpunit|pest|behat|ctest|busted|prove, manage.py|django-admin|django|setup.py|artisan test
        rails|mix|dotnet|swift|dart|flutter|zig|bazel|bazelisk|meson|stack|cabal|lein|sbt|dune|gleam|molecule
        crystal test
        terraform|tofu test, helm unittest, cargo ltest, promtool test
    """,
    "rewrites": """
        black|isort|pyupgrade|reorder-python-imports|add-trailing-comma|mdformat|blacken-docs|pyproject-fmt|docstrfmt
        ruff|ufmt|usort|mix|dotnet|dart|buf|tombi|sqlfluff format
        hatch|cargo|go|deno|dprint|terraform|tofu|zig|taplo fmt
        golangci-lint|packer|vp|gleam|trunk|forge fmt, taplo format, cargo|go|sqlfluff|hk fix, cargo sort, gci write
        rustfmt|stylua|scalafmt|swiftformat|nixfmt|alejandra|yamlfmt|oxfmt|treefmt|pint|phpcbf|rector|php-cs-fixer
        sort-package-json|doctoc|cog|patch|lint-staged|nano-staged|pretty-quick|djhtml|eslint-doc-generator
        go generate|get, go mod tidy|vendor|edit, cargo update|add|remove|upgrade|set-version, buf generate
        mockery|mockgen
        uv|poetry|pdm|pipenv lock|add|remove|update, uv pip compile, pip-compile, pre-commit|prek autoupdate|auto-update
        npm|pnpm|yarn|bun update|up|upgrade|dedupe|remove|uninstall, ncu|taze, changeset version|add, towncrier
        bundle|composer update, git checkout|switch|restore|reset|clean|apply|stash|mv|rm|pull, hatch|poetry version
    """,
    "installs": """
        pip|pipx|poetry|pdm|pipenv|bundle|composer|conda|mamba|micromamba|pixi|mise|asdf|flit|gem|go|cargo|deno install
        uv|pdm|rye|pipenv|poetry sync, uv venv, uv pip install|sync|uninstall, uv tool|python install, pip uninstall
        pip-sync|venv|virtualenv|ensurepip|bundle|ni|nci|corepack, conda|mamba|micromamba create|env, hatch env
        npm|pnpm|yarn|bun install|i|ci|add|link|rebuild, playwright|cypress install, lerna bootstrap, maturin develop
        go mod download, cargo fetch|binstall, rustup, dotnet restore, mix deps.get, dart|flutter pub, git submodule
        pre-commit|prek|lefthook install|install-hooks, husky|simple-git-hooks|patch-package
        vp install|config, terraform|tofu init
        setup.py install|develop
    """,
    "builds": """
        build|pyproject-build|cibuildwheel|sphinx-build|sphinx|pdoc|pyinstaller|cython, setup.py build|sdist|bdist_wheel
        uv|poetry|pdm|hatch|flit|maturin|mkdocs|zensical|rye|go|cross|wasm-pack|dotnet|swift|zig|bazel|gem|mdbook build
        vite|next|nuxt|nuxi|astro|ng|gatsby|docusaurus|vitepress|storybook|react-scripts|bun|jekyll|docker|podman build
        tsc|tsgo|vue-tsc|tsup|tsdown|unbuild|rollup|rolldown|webpack|esbuild|babel|swc|parcel|microbundle|typedoc|jsdoc
        sass
        npm|pnpm|yarn pack, cargo build|b|lbuild|doc|package|bench, docker buildx|compose build, helm package
        mix compile
        go|cargo|setup.py|hatch|dotnet clean
        cmake|ninja|meson|gcc|g++|cc|c++|clang|clang++|javac|hugo|doxygen|protoc|xcodebuild, goreleaser build
        svelte-kit sync
    """,
    "publishes": """
        twine upload|register
        uv|poetry|pdm|hatch|flit|rye|maturin|npm|pnpm|yarn|bun|deno|jsr|cargo|lerna|changeset publish
        npm unpublish|deprecate|dist-tag, yarn npm publish, cargo release|yank|smart-release
        cargo workspaces|ws publish
        semantic-release|release-it|np|bumpp|release-please|release-plz|goreleaser|gh-pages|surge|ghp-import
        clean-publish
        pkg-pr-new|chromatic|codecov|coveralls|goveralls|vercel|fullrelease|cr|ko|scp|sftp|ssh|ansible-playbook|cap
        kamal
        lerna version, setup.py upload|register, mkdocs gh-deploy, mike deploy|delete, gem push|yank, mix hex.publish
        git push|send-email, git subtree|lfs push, docker|podman|buildah|helm|buf|oras|crane|nuget|cachix push
        docker image|manifest|compose push, docker-compose push, docker stack, skopeo copy, dotnet nuget push, pod trunk
        gh release create|upload|edit|delete, gh pr create|merge|close|comment|edit, gh issue create|close|comment|edit
        gh workflow run, gh repo create|delete|edit, gh secret set, glab release, hub release, cosign sign
        terraform|tofu|terragrunt apply|destroy|import, pulumi up|destroy
        helm install|upgrade|uninstall|delete|rollback
        kubectl|oc apply|create|delete|replace|patch|rollout|scale|set|drain, helmfile apply|sync|destroy, skaffold run
        aws s3 cp|sync|rm|mv|rb, aws lambda|ecs|cloudfront, gsutil cp|rsync|rm, gcloud storage|builds, rclone sync|copy
        serverless|sls|sst remove, railway up, eas submit|update, fastlane, dropdb, dart|flutter pub publish
        changelogithub|conventional-github-releaser|ghr|codecovcli, changelogen gh, auto shipit|canary|latest|next
        cargo mono publish, cargo workspaces|ws version, gh gist create|edit|delete, gh pr review, sentry-cli releases
        s3cmd put|sync|del|rm, crane copy|cp|tag|delete, docker buildx imagetools create, az webapp up, argocd app sync
        helm cm-push
    """,
    "watches": """
        nodemon|watchexec|entr|watch|onchange|chokidar|chokidar-cli|watchmedo|watchfiles|ptw|pytest-watch|air|reflex
        bacon
        vite|webpack-dev-server|http-server|live-server|serve|sirv|browser-sync|sphinx-autobuild|http.server|tsc-watch
        uvicorn|gunicorn|hypercorn|daphne|puma|rackup|foreman|overmind|honcho|jupyter|start-storybook|ts-node-dev|guard
        flask|streamlit|fastapi run, manage.py|django-admin runserver, rails s, mix phx.server, cypress open, tilt up
        docker compose up, docker-compose up, vitest watch|dev, hugo server, cargo watch
    """,
    "history": """
        git log|describe|rev-list|shortlog|show|blame|merge-base|tag|cherry|name-rev|for-each-ref|verify-commit|cliff
        git-cliff|setuptools_scm|dunamai|changelogen|conventional-changelog, changeset status
    """,
    "history lints": "commitlint|gitlint|committed, cz|cog|towncrier check",
    "commits": """
        git add|commit|merge|rebase|cherry-pick|revert|am, npm|pnpm|yarn version, cz bump|commit
        bumpversion|bump2version|bump-my-version|standard-version|commit-and-tag-version|tbump
    """,
    "system": """
        sudo|doas|su|apt|apt-get|aptitude|dpkg|add-apt-repository|apt-key|yum|dnf|apk|pacman|zypper|brew|port|snap|choco
        winget|scoop|systemctl|service|launchctl|sysctl|mount|update-alternatives|useradd|usermod|ldconfig|locale-gen
        docker|podman|npm|gh|helm login, docker system|volume prune, npm|pnpm|yarn|pip config set, rustup default|self
    """,
}

# Formatters in the "rewrites" list only report with one of these; those in the "lints" list write with a fixing flag.
CHECK_FLAGS = "--check --check-only --diff -check --dry-run --verify-no-changes --test --lint -lint --locked -diff"
CHECK_FLAGS_OF = {
    "isort": "-c",
    "oxfmt": "--list-different",
    "dart": "--set-exit-if-changed",
    "treefmt": "--fail-on-change --ci",
    "uv": "--check-exists",
    "docstrfmt": "-c",
    "stylua": "-c",
    "buf": "--exit-code",
}
FIX_FLAGS = "--fix --fix-only --write --write-changes --in-place --apply --apply-unsafe --autocorrect --auto-correct"
FIX_FLAGS_OF = {
    **dict.fromkeys(("prettier", "gofmt", "gofumpt", "goimports", "golines", "shfmt", "misspell"), "-w"),
    **dict.fromkeys(("typos", "codespell"), "-w"),
    **dict.fromkeys(("clang-format", "autopep8", "yapf", "autoflake", "docformatter", "sed", "yq"), "-i"),
    **dict.fromkeys(("rubocop", "standardrb"), "-a -A -x --autocorrect-all"),
    **dict.fromkeys(("jest", "vitest", "ava", "playwright"), "-u --update --updateSnapshot --update-snapshots"),
    "pytest": "--snapshot-update --force-regen --inline-snapshot",
    "ktlint": "-F --format",
    "djlint": "--reformat",
    "remark": "-o --output",
    "go": "-update",
}
WATCH_FLAGS = "--watch --watchAll --watch-all --looponfail --serve --ui --continuous"
SHORT_WATCH_FLAG = frozenset({"tsc", "vue-tsc", "rollup", "webpack", "mocha", "ava", "vitest", "babel", "sass", "task"})

# Build tools that take any number of goals, named freely by plugins.
GOAL_RUNNERS = frozenset({"mvn", "mvnw", "gradle", "gradlew", "sbt", "rake", "ant", "lein", "mill"})
GOALS = {
    "publishes": r"publish(?!ToMavenLocal|Local)|deploy|release(:|$)|upload|push|^jib(:build)?$",
    "rewrites": r"apply$|format$|^fmt$|correct|:fix$|^scalafmt(All)?$",
    "lints": r"lint|checkstyle|spotless|detekt|pmd|spotbugs|rubocop|(fmt|format|api):?check",
    "tests": r"test|^spec$|^check$|^verify$",
    "watches": r"run$|serve|dev$",
    "builds": r"build|assemble|compile|package|jar$|^clean$|doc$|^install$",
}
