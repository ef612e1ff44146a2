"""A step's environment: a private HOME, and nothing of the user's but the way to their programs and package index."""

import glob
import os
import re
from collections.abc import Mapping

from jevdo.files import decode, write_atomically

PROGRAM_DIRECTORIES = (".local/bin", ".cargo/bin", "go/bin", ".bun/bin", ".gem/bin")
"""Where installers put programs, under HOME."""

_PASSED_ON = re.compile(
    r"""LANG(UAGE)? | LC_\w+ | TERM | COLUMNS | (NO|FORCE)_COLOR | TZ | TMPDIR | USER | LOGNAME | SHELL
    | JEV_(IN_\w+|SCRATCH|RUN)
    | (HTTPS?|ALL|NO)_PROXY | SSL_CERT_(FILE|DIR) | \w+_CA_BUNDLE | NODE_EXTRA_CA_CERTS | GIT_SSL_CA(INFO|PATH)
    | PIP_(\w*INDEX\w*|FIND_LINKS|TRUSTED_HOST|\w*CERT|PROXY|\w*TIMEOUT|RETRIES)
    | UV_(\w*INDEX\w*|FIND_LINKS|OFFLINE|NATIVE_TLS|SYSTEM_CERTS|INSECURE_HOST|HTTP_\w+)
    | UV_PYTHON_(DOWNLOADS|INSTALL_MIRROR)
    | (NPM_CONFIG|YARN)_(REGISTRY|CAFILE|OFFLINE) | YARN_NPM_REGISTRY_SERVER | COREPACK_NPM_REGISTRY
    | GO(PROXY|NOPROXY|PRIVATE|NOSUMDB|SUMDB|ROOT) | CARGO_(HTTP|NET)_\w+ | CARGO_REGISTRIES_\w+_INDEX
    | JAVA_HOME | SDKROOT | DEVELOPER_DIR | (DY)?LD_LIBRARY_PATH | NIX_(SSL_CERT_FILE|LD\w*)""",
    re.VERBOSE | re.IGNORECASE,
)
# Version managers look under HOME for the programs that they installed. The guards keep steps from adding to them.
_INSTALLED_UNDER = {
    "RUSTUP_HOME": ".rustup",
    "PYENV_ROOT": ".pyenv",
    "RBENV_ROOT": ".rbenv",
    "ASDF_DATA_DIR": ".asdf",
}
_CACHES = {
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "uv",
    "UV_PYTHON_INSTALL_DIR": "python",
    "npm_config_cache": "npm",
    "PRE_COMMIT_HOME": "pre-commit",
    "PREK_HOME": "prek",
    "GOMODCACHE": "go",
}
_NPM_INDEX_KEY = re.compile(
    r"(@[^:]+:)?registry|ca|cafile|strict-ssl|(https-|no)?proxy|omit-lockfile-registry-resolved"
)
_WHERE_TO_INSTALL = re.compile(r"^\s*(user|prefix|target|root|system|python|cache.dir|target.dir|token)\s*[=:].*", re.M)


def private_env(user: Mapping[str, str], home: str, caches: str) -> dict[str, str]:
    """`caches` is for downloads, which outlast `home`. PATH is left to the caller."""
    env = {name: value for name, value in user.items() if _PASSED_ON.fullmatch(name)}
    for name, default in _INSTALLED_UNDER.items():
        if os.path.isdir(place := user.get(name) or os.path.join(user.get("HOME", ""), default)):
            env[name] = place
    return env | {
        **{name: os.path.join(caches, directory) for name, directory in _CACHES.items()},
        "HOME": home,
        "npm_config_prefix": os.path.join(home, ".local"),
        "PNPM_HOME": os.path.join(home, ".local/bin"),
        "GEM_HOME": os.path.join(home, ".gem"),
        "GOFLAGS": "-modcacherw",  # else the cache cannot be deleted
        "PIP_REQUIRE_VIRTUALENV": "1",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "RUSTUP_AUTO_INSTALL": "0",
        "GIT_CONFIG_NOSYSTEM": "1",  # it may name a credential helper
        "GIT_TERMINAL_PROMPT": "0",
        "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
    }


def furnish(user: Mapping[str, str], home: str) -> None:
    """Give the private HOME the user's settings for pip's, uv's, npm's and cargo's index."""
    theirs = user.get("HOME", "")
    config = user.get("XDG_CONFIG_HOME") or f"{theirs}/.config"
    pip_files = (
        f"{config}/pip/pip.conf",
        f"{theirs}/Library/Application Support/pip/pip.conf",
        f"{theirs}/.pip/pip.conf",
    )
    contents = {
        ".config/pip/pip.conf": _first(user.get("PIP_CONFIG_FILE", ""), *pip_files),
        ".config/uv/uv.toml": _first(user.get("UV_CONFIG_FILE", ""), f"{config}/uv/uv.toml"),
        ".cargo/config.toml": _first(os.path.join(user.get("CARGO_HOME", f"{theirs}/.cargo"), "config.toml")),
        ".tool-versions": _first(f"{theirs}/.tool-versions"),
    }
    contents = {name: _WHERE_TO_INSTALL.sub("", text) for name, text in contents.items()}
    contents[".npmrc"] = _npm_index(_first(user.get("NPM_CONFIG_USERCONFIG", ""), f"{theirs}/.npmrc"), user)
    # What `pip install --user` put on PATH has to find its modules, without steps being able to add to them.
    for site in glob.glob(f"{glob.escape(theirs)}/.local/lib/python*/site-packages"):
        contents[os.path.relpath(f"{site}/user.pth", theirs)] = f"{site}\n"
    for name, text in contents.items():
        write_atomically(os.path.join(home, name), text.encode(), 0o600)


def _first(*files: str) -> str:
    for file in filter(os.path.isfile, files):
        with open(file, "rb") as stream:
            return decode(stream.read())
    return ""


def _npm_index(npmrc: str, user: Mapping[str, str]) -> str:
    """Only a registry that the user named keeps its token: one for the default registry is for publishing."""
    npmrc = re.sub(r"\$\{(\w+)\}", lambda found: user.get(found[1], ""), npmrc)
    pairs = [(key.strip(), value.strip()) for key, _, value in (line.partition("=") for line in npmrc.splitlines())]
    hosts = tuple(f"//{value.split('/')[2]}/" for key, value in pairs if key.endswith("registry") and "://" in value)
    return "".join(f"{key}={value}\n" for key, value in pairs if _NPM_INDEX_KEY.fullmatch(key) or key.startswith(hosts))
