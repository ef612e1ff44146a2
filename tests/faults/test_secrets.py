"""Nothing that jev keeps holds a secret, and no other user can read it."""

import base64
import json
import random
import stat
import urllib.parse

import pytest

from jevdo.masking import Masker


def leaks(repo):
    files = [path for path in (repo.path / ".git/jev").rglob("*") if path.is_file()]
    return [path.name for path in files if b"planted" in path.read_bytes()]


def test_no_secret_of_a_run_or_a_service_is_stored(repo):
    files = {
        ".env": '\ufeffSIGNING_SECRET="planted-1\r\nplanted-2"\r\nSTRIPE=planted3aaaaaaaaaaaaaaaaa\r\nno line\r\n',
        "apps/web/.env.test": "export API_TOKEN='planted 4'\nDATABASE_URL=postgres://me:planted-5@db/app\n",
        "local/settings.json": '{"db": {"password": "planted-6"}, "mode": "harmless"}\n',
        "local/token.txt": "planted-7\n",
        "private/.env": "API_TOKEN=planted-15\n",
    }
    for name, text in files.items():
        repo.write(name, text.encode())
    repo.write(".gitignore", ".env*\nlocal\nprivate\n")
    script = (
        ': mysql "$@"; cat .env apps/*/.e* local/* private/.env; echo "$@" "$2" "$OWN_TOKEN $MYSQL_PWD $NOTIFY $note"'
    )
    keys = {
        "carry": ["local"],
        "env": {"OWN_TOKEN": "planted-8", "NOTIFY": "https://hooks.slack.com/services/T0/B0/planted9"},
        "params": {"note": {"pattern": ".+"}},
    }
    repo.action("show", effect="check", run=script, **keys)
    repo.action("serve", service=True, run=f"{script}; echo up; sleep 60", accept=[{"output": "^up"}], **keys)
    repo.commit()
    typed = ["note=TOKEN=planted-10", "--", "--password", "planted-11", "--token=planted-12", "DB_PASS=planted 13"]
    typed.append("-pplanted")
    try:
        for name in ("show", "serve"):
            ran = repo.jev("do", name, *typed, env={"MYSQL_PWD": "planted-14"})
            assert ran.code == 0, ran.text
        assert leaks(repo) == []
    finally:
        repo.jev("stop", "serve")
    assert "harmless" in repo.jev("log", "1").out
    for path in [repo.path / ".git/jev", *(repo.path / ".git/jev").rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


def test_a_store_that_others_could_read_is_closed(repo):
    repo.action("a", run="true")
    log = repo.write(".git/jev/services/old.log", "")
    paths = [log, repo.path / ".git/jev", repo.path / ".git/jev/jev.db"]
    for path in paths:
        path.chmod(0o755)
    repo.jev("do", "a")
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700] * 3


@pytest.mark.parametrize(
    ("args", "stored"),
    [
        ("--password abc -v", "--password *** -v"),
        ("--api-key=abc PIN=1", "--api-key=*** PIN=1"),
        ("--build-arg NPM_TOKEN=planted --env=AUTH=planted2", "--build-arg NPM_TOKEN=*** --env=AUTH=***"),
        ("mysql -u root -pabc shop", "mysql -u root -p*** shop"),
        ("docker login -p abc", "docker login -p ***"),
        ("-p hunter22 -u me:sesame", "-p *** -u me:***"),
        ("-p 8080:80 -p no:xdist -p shop-core -p python3.12 -p py311 -p build/v2 -u 1000:1000 -p -v", None),
        ("--password-stdin registry.example --no-auth tests/unit", None),
        ("--token-file secrets/token tests/test_auth.py::test_token::logs_in test:auth:integration", None),
    ],
)
def test_arguments_are_masked_by_their_names(args, stored):
    masker = Masker()
    masker.hide_typed(args=args.split())
    assert " ".join(masker.arguments(args.split())) == (stored or args)


def test_a_secret_is_masked_in_the_usual_encodings():
    rng = random.Random(2)
    for _ in range(100):
        secret = "x" + "".join(rng.choices('abXY09+/=_"&é?>', k=rng.randint(24, 90)))
        data = secret.encode()
        user = b"u" * rng.randrange(6)
        printed = [
            base64.b64encode(user + data + b"\n").decode(),
            base64.urlsafe_b64encode(data).decode(),
            base64.encodebytes(data).decode(),
            data.hex(),
            json.dumps(secret),
            urllib.parse.quote_plus(secret),
        ]
        for text in printed:
            assert len(Masker({"TOKEN": secret}).secrets(text).replace("***", "")) <= 16, text


def test_a_typed_secret_is_masked_wherever_it_stands():
    rng = random.Random(1)
    forms = ["--password {}", "--db-token={}", "API_KEY={}", "secret: '{}'", '{{"authToken": "{}"}}']
    for _ in range(200):
        secret = "x" + "".join(rng.choices("abXY09+/=_-.$%", k=rng.randint(6, 30)))
        words = [*rng.choices(["deploy", "to", "a=b", "-v", "x:y"], k=3), rng.choice(forms).format(secret)]
        rng.shuffle(words)
        masker = Masker()
        masker.hide_typed(request=" ".join(words))
        assert masker.secrets(f"echo {secret}") == "echo ***", words
