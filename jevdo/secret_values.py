"""Which values are secrets, among variables, among arguments and in text. Their names tell."""

import re
from collections.abc import Iterator, Mapping, Sequence

_SECRET_STEMS = ("SECRET", "TOKEN", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "APIKEY", "WEBHOOK", "SSHPASS")
"""These count anywhere in a name, as in PGPASSWORD."""
_SECRET_WORDS = frozenset(
    {"KEY", "KEYS", "PASS", "PWD", "PW", "PAT", "AUTH", "AUTHORIZATION", "COOKIE", "CREDS", "DSN", "SALT"}
)
"""These count only as whole words of a name."""
_HARMLESS_LAST_WORDS = frozenset({"FILE", "PATH", "DIR", "SOCK", "PARALLELISM", "TYPE", "METHOD", "MODE"})
_VALUE_WORDS = frozenset({"VALUE", "STRING", "URL"})
_PASSWORD_OPTIONS = {
    "-p": ("mysql", "mariadb", "mongo", "sshpass", "twine", "login", "7z"),
    "-P": ("sqlcmd", "zip", "unzip"),
    "-a": ("redis-cli", "valkey-cli"),
    "-w": ("ldap",),
}
"""How the words begin beside which a short option takes a password. `login` stands for `docker login` and its like."""
_USER_OPTIONS = ("-u", "--user")
# Unlike what `-p` is mostly given: a port, a package, a plugin, a path or a version.
_LIKE_A_PASSWORD = r"(?=.*[A-Za-z])(?=.*[\d!#$%&*?])[^\s/:.]{6,}"

_ASSIGNED_NAME = r"""(?<![\w.-])([\w.-]{1,80})(?:["']?[ \t]*=|["'][ \t]*:|:(?=[ \t]))[ \t]*"""
_OPTION_NAME = r"(?<!\S)(--?[\w.-]{1,80})[ \t]+(?!--)"
_VALUE = r""""([^"]{1,4096})"|'([^']{1,4096})'|(?:(?i:Bearer|Basic|Token) )?([^\s"']{1,4096})"""
_URL_PASSWORD = r"://[^\s/:@]{0,200}:([^\s/@]{1,500})@"


def _words(name: str) -> list[str]:
    """Return the words of `DB_PASSWORD`, `--api-key` or `authToken`, in capitals."""
    if not name.isupper():
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).upper()
    return name.replace("_", " ").replace("-", " ").replace(".", " ").split()


def _is_secret_word(word: str) -> bool:
    return word in _SECRET_WORDS or any(stem in word for stem in _SECRET_STEMS)


def is_secret_name(name: str) -> bool:
    """Return whether a variable, parameter or setting of this name holds a secret."""
    if name == "PWD" or name.startswith("GIT_CONFIG_KEY_"):
        return False
    words = _words(name)
    if not words or words[-1] in _HARMLESS_LAST_WORDS:
        return False
    return any(map(_is_secret_word, words)) or words[-2:] == ["HOOK", "URL"]


def _takes_secret(option: str) -> bool:
    """Return whether the word after this one is a secret. After `--no-auth` or `--password-stdin` it is not."""
    words = [word for word in _words(option) if word not in _VALUE_WORDS]
    if not option.startswith("-") or "=" in option or not words:
        return False
    return words[0] != "NO" and _is_secret_word(words[-1])


def secrets_in_variables(variables: Mapping[str, str]) -> Iterator[str]:
    """Yield the values of secret-named variables, and the password of any that holds a URL."""
    for name, value in variables.items():
        if is_secret_name(name):
            yield value
        if "://" in value and "@" in value:
            yield from re.findall(_URL_PASSWORD, value)


def secrets_in_arguments(args: Sequence[str], scripts: Sequence[str] = ()) -> Iterator[str]:
    """Yield the secrets of `--password X`, `--token=X` and `TOKEN=X`, also from within an argument.

    `scripts` are what gets the arguments. They tell whether a short option, as in `-pX`, takes a password.
    """
    yield from _after_short_options(args, scripts)
    previous = ""
    for arg in args:
        name, _, value = arg.partition("=")
        if _takes_secret(previous) and not arg.startswith("--"):
            yield arg
        elif value and " " not in name and is_secret_name(name):
            yield value
        yield from secrets_in_text(arg)
        previous = arg


def _after_short_options(args: Sequence[str], scripts: Sequence[str]) -> Iterator[str]:
    words = [word.rpartition("/")[2] for word in " ".join([*scripts, *args]).split()]
    options = {option for option, names in _PASSWORD_OPTIONS.items() if any(word.startswith(names) for word in words)}
    for arg, following in zip(args, [*args[1:], ""], strict=False):
        if arg in _USER_OPTIONS:
            user, _, password = following.partition(":")
            # `docker run -u 1000:1000` gives a group.
            if password and password != user and not password.isdigit():
                yield password
        option = arg[:2]
        value = arg[2:].removeprefix("=") or following
        if not value or value.startswith("-"):
            continue
        if option in options or (option == "-p" and re.fullmatch(_LIKE_A_PASSWORD, value)):
            yield value


def secrets_in_text(text: str) -> Iterator[str]:
    """Yield what follows a secret's name in a request, a command line or a file of settings."""
    if "=" in text or ":" in text:
        yield from re.findall(_URL_PASSWORD, text)
        for found in re.finditer(_ASSIGNED_NAME, text):
            if is_secret_name(found[1]):
                yield from _value_at(text, found.end())
    if text.startswith("-") or " -" in text:
        for found in re.finditer(_OPTION_NAME, text):
            if _takes_secret(found[1]):
                yield from _value_at(text, found.end())


def _value_at(text: str, position: int) -> list[str]:
    """Return the quoted text or the word that starts there. A word is given with and without its punctuation."""
    found = re.compile(_VALUE).match(text, position)
    if found is None:
        return []
    double_quoted, single_quoted, word = found.groups()
    if word:
        return [word, word.rstrip(",;.)}")]
    return [double_quoted or single_quoted]
