"""A step's environment: a private HOME, and nothing of the user's but the way to their programs and package index."""

import glob
import os
import re
from collections.abc import Mapping

from jevdo.files import read_text, write_atomically
from jevdo.sites.job.runtimes import Programs
from jevdo.tools.ecosystems import version_managers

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


def private_env(user: Mapping[str, str], home: str, downloads: str) -> dict[str, str]:
    """Return a step's variables, except PATH. `downloads` is for caches, which outlast `home`."""
    env = {name: value for name, value in user.items() if _PASSED_ON.fullmatch(name)}
    env |= _version_manager_homes(user)
    env |= {name: os.path.join(downloads, directory) for name, directory in _CACHES.items()}
    return env | {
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


def _version_manager_homes(user: Mapping[str, str]) -> dict[str, str]:
    """Return the variables that lead version managers to what they installed. Shims keep steps from adding to it."""
    homes = {}
    for manager in version_managers():
        if not manager.home:
            continue
        directory = user.get(manager.home_variable) or os.path.join(user.get("HOME", ""), manager.home)
        if os.path.isdir(directory):
            homes[manager.home_variable] = directory
    return homes


def copy_index_config(users: Programs, home: str) -> None:
    """Give the private HOME the user's settings for pip's, uv's, npm's and cargo's index."""
    env = users.env
    user_home = env.get("HOME", "")
    config = env.get("XDG_CONFIG_HOME") or f"{user_home}/.config"
    originals = {
        ".config/pip/pip.conf": [
            env.get("PIP_CONFIG_FILE", ""),
            f"{config}/pip/pip.conf",
            f"{user_home}/Library/Application Support/pip/pip.conf",
            f"{user_home}/.pip/pip.conf",
        ],
        ".config/uv/uv.toml": [env.get("UV_CONFIG_FILE", ""), f"{config}/uv/uv.toml"],
        ".cargo/config.toml": [os.path.join(env.get("CARGO_HOME", f"{user_home}/.cargo"), "config.toml")],
        ".tool-versions": [f"{user_home}/.tool-versions"],
    }
    for name, files in originals.items():
        _write(home, name, _WHERE_TO_INSTALL.sub("", _read_first(files)))
    npmrc = _read_first([env.get("NPM_CONFIG_USERCONFIG", ""), f"{user_home}/.npmrc"])
    _write(home, ".npmrc", _npm_index_settings(npmrc, users))


def link_user_site_packages(user: Mapping[str, str], home: str) -> None:
    """Let what `pip install --user` put on PATH find its modules, without steps being able to add to them."""
    user_home = user.get("HOME", "")
    for site_packages in glob.glob(f"{glob.escape(user_home)}/.local/lib/python*/site-packages"):
        _write(home, os.path.relpath(f"{site_packages}/user.pth", user_home), f"{site_packages}\n")


def _write(home: str, name: str, text: str) -> None:
    write_atomically(os.path.join(home, name), text.encode(), 0o600)


def _read_first(files: list[str]) -> str:
    """Return the text of the first file that exists."""
    for file in files:
        if os.path.isfile(file):
            return read_text(file)
    return ""


def _npm_index_settings(npmrc: str, users: Programs) -> str:
    """Return the lines about registries, with only the tokens that an install needs. Others could publish."""
    npmrc = re.sub(r"\$\{(\w+)\}", lambda match: users.env.get(match[1], ""), npmrc)
    settings = []
    for line in npmrc.splitlines():
        if line.lstrip().startswith((";", "#")):
            continue
        key, _, value = line.partition("=")
        settings.append((key.strip(), value.strip()))
    hosts = tuple(_hosts_to_log_in_to(dict(settings), users))
    kept = [f"{key}={value}\n" for key, value in settings if _NPM_INDEX_KEY.fullmatch(key) or key.startswith(hosts)]
    return "".join(kept)


def _hosts_to_log_in_to(settings: Mapping[str, str], users: Programs) -> set[str]:
    """Return each scope's registry, and the main one unless it is npm's default, as `//HOST/`."""
    hosts = {_host_of(url) for key, url in settings.items() if key.endswith(":registry")}
    if "registry" not in settings:
        return hosts
    main_host = _host_of(settings["registry"])
    has_token = any(key.startswith(main_host) for key in settings)
    if has_token and main_host != _host_of(_default_npm_registry(users)):
        hosts.add(main_host)
    return hosts


def _host_of(url: str) -> str:
    host = url.partition("://")[2].partition("/")[0]
    return f"//{host}/"


def _default_npm_registry(users: Programs) -> str:
    """Ask npm, with none of the user's or the project's settings."""
    env = {name: value for name, value in users.env.items() if not name.lower().startswith("npm_config_")}
    no_settings = ("--global", f"--userconfig={os.devnull}/user", f"--globalconfig={os.devnull}/global")
    question = ("config", "get", "registry", "--no-update-notifier", "--logs-max=0")
    return users._replace(env=env).capture_output("npm", *question, *no_settings) or ""
