"""Commands as the shell would split them, and what they do."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jevdo.shell.launchers import unwrap
from jevdo.shell.parse import commands, is_simple
from jevdo.shell.traits import traits

EXAMPLES = {
    "lints": """
        uv run --locked --group lint ruff check .; ruff format --check; python3.12 -m mypy src; black --diff .
        npx --yes prettier@3 --check .; pnpm exec tsc --noEmit; yarn eslint .; ./node_modules/.bin/biome ci
        cargo +nightly fmt --all -- --check; cargo clippy -- -D warnings; gofmt -l .; go vet ./...; ruff check --diff
        go run example.com/cmd/golangci-lint/v2@v2.1 run; bundle exec rubocop; ./gradlew spotlessCheck; uv lock --check
        terraform fmt -check; pipx run pre-commit run -a; bash -c 'cd a && shellcheck x'; hadolint Dockerfile
    """,
    "tests": """
        coverage run -m pytest; poetry run pytest -k deploy; npm test; vitest run; node --test; go test ./release
        cargo nextest run --release; mvn -B verify; bundle exec rspec; python manage.py test; $RUN pytest; $CARGO test
        coverage run --debug config -m pytest
    """,
    "rewrites": """
        ruff check --fix; black .; prettier -w .; eslint --fix .; cargo fmt; go mod tidy; sed -i s/a/b/ x; rubocop -A
    """,
    "installs": "pip install mypy; uv sync; npm ci; yarn; go install x@latest; tox --notest -e type",
    "publishes": """
        twine upload dist/*; uv publish; pnpm -r publish; git -C x push; gh release create v1; docker push x
        kubectl -n prod apply -f x; terraform destroy; ./gradlew publish; mvn deploy; wrangler pages deploy
        goreleaser release; curl -X POST https://example.com; aws s3 sync a b; rsync -a a host:b; cargo publish
        npx changelogithub; aws s3api put-object; heroku container:push web
        curl -d @x https://example.com; wget --post-file=x https://example.com
        rsync -a a host:b --exclude c; npm publish --dry-run false
    """,
    "builds publishes": "docker buildx build -o type=registry .; docker build --push .",
    "history publishes": "changelogen --release --push",
    "builds": "npm publish --dry-run; goreleaser release --snapshot; cargo build --release; rm -rf dist; vite build",
    "watches": "vite; mkdocs serve; uvicorn app:app; next dev; docker compose up; cargo watch -x test",
    "tests watches": "vitest; jest --watch",
    "rewrites tests": "jest -u",
    "installs system": "npm i -g x; corepack enable; sudo pip install x",
    "system": "apt-get install x; git config --global a b",
    "history": "git describe --tags; git diff origin/main",
    "commits": "git commit -m push; git tag v1",
    "harmless": "echo deploy; cd x; ruff --version; git diff --exit-code; python -c 'print(1)'",
    "": "make lint; frobnicate; rm -rf src; python x.py; python -c 'import os; os.remove(1)'; ./gradlew test shipIt",
}


@pytest.mark.parametrize("expected", EXAMPLES)
def test_traits(expected):
    lines = [line.strip() for line in EXAMPLES[expected].strip().splitlines()]
    found = {command.text: traits(command) for line in lines for command in commands(line)}
    assert found == dict.fromkeys(found, frozenset(expected.split()))


def test_commands_have_their_words_line_variables_and_outputs():
    first, second, third = commands('A="x y" ruff \\\n  check "a $b" \'c\' > out more\n\nif [ -f x ]; then a $(b); fi')
    assert first.words == ("ruff", "check", "a $b", "c", "more")
    assert (first.env, first.writes) == ((("A", "x y"),), ("out",))
    assert (second.words, second.line, third.words) == (("a", "$(b)"), 4, ("b",))


@pytest.mark.parametrize("script", ["pytest -q", "A=1 pytest 'a;b' \\\n -x\n", 'echo "$(a | b)"'])
def test_simple_commands(script):
    assert is_simple(script)


@pytest.mark.parametrize(
    "script", ["", "a; b", "a | b", "a &", "a > b", "a # note", "(a)", "A=1", "a 'b", "a;", "a\nb"]
)
def test_scripts_that_arguments_cannot_be_appended_to(script):
    assert not is_simple(script)


# Without `=`: the grammar takes a bare `==` for an operator, and reports an error.
@given(st.lists(st.text("ab -/$\"'\\*#;é\n", max_size=6), max_size=5))
def test_quoted_words_come_back_as_they_were(arguments):
    assert [command.words for command in commands(shlex.join(["tool", *arguments]))] == [("tool", *arguments)]


WORDS = "uv run npx env A=1 -- -c -m python bash find -exec go cargo git yarn timeout hatch mise x exec --version '' $X"


@given(st.lists(st.sampled_from(shlex.split(WORDS)), min_size=1, max_size=6))
def test_launchers_always_leave_a_command(words):
    assert unwrap(words)
    assert "harmless" not in traits(words) or traits(words) == {"harmless"}
