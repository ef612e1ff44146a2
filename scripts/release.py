"""Bump the version and the changelog, build, try the wheel, and only then commit and tag. Nothing is pushed."""

import argparse
import datetime
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

VERSION_FILE = Path("jevdo/__init__.py")
CHANGELOG = Path("CHANGELOG.md")
PARTS = ("major", "minor", "patch")
VERSION = re.compile(r'(?<=^__version__ = ")\d+\.\d+\.\d+(?=")', re.MULTILINE)
UNRELEASED = re.compile(r"^## Unreleased\n(?=\s*(?!## )\S)", re.MULTILINE)


def run(*command: str | Path) -> str:
    return subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def next_version(part: str) -> str:
    current = VERSION.search(VERSION_FILE.read_text("utf-8"))
    if not current:
        sys.exit(f'{VERSION_FILE} has no line like __version__ = "1.2.3"')
    numbers, at = [int(number) for number in current[0].split(".")], PARTS.index(part)
    return ".".join(map(str, [*numbers[:at], numbers[at] + 1, 0, 0][:3]))


def require_readiness(version: str) -> None:
    if run("git", "status", "--porcelain", "--untracked-files=no"):
        sys.exit("There are uncommitted changes; commit them first")
    if run("git", "tag", "--list", f"v{version}"):
        sys.exit(f"The tag v{version} exists already")
    if not UNRELEASED.search(CHANGELOG.read_text("utf-8")):
        sys.exit(f"{CHANGELOG} has nothing under `## Unreleased`; say there what the release brings")


def write_version(version: str) -> None:
    headings = f"## Unreleased\n\n## {version} - {datetime.date.today()}\n"
    for file, pattern, text in ((VERSION_FILE, VERSION, version), (CHANGELOG, UNRELEASED, headings)):
        file.write_text(pattern.sub(text, file.read_text("utf-8"), count=1), "utf-8")


def build(version: str, directory: Path) -> list[Path]:
    """The wheel and the sdist, once the wheel has been installed and has checked this repository's library."""
    run("uv", "build", "--quiet", "--out-dir", directory)
    (wheel,), (sdist,) = directory.glob("*.whl"), directory.glob("*.tar.gz")
    run("uv", "venv", "--quiet", "--python", sys.executable, directory / "venv")
    run("uv", "pip", "install", "--quiet", "--python", directory / "venv", wheel)
    jev = directory / "venv/bin/jev"
    if (reported := run(jev, "--version")) != f"jev {version}":
        sys.exit(f"The wheel says it is {reported}, not {version}")
    print(run(jev, "check"))
    return [wheel, sdist]


def release(version: str) -> None:
    start = run("git", "rev-parse", "HEAD")
    with tempfile.TemporaryDirectory() as directory:
        try:
            write_version(version)
            packages = build(version, Path(directory))
            Path("dist").mkdir(exist_ok=True)
            run("git", "commit", "--quiet", "--message", f"Release {version}", "--", VERSION_FILE, CHANGELOG)
            run("git", "tag", "--annotate", "--message", f"Release {version}", f"v{version}")
        except BaseException:
            run("git", "reset", "--quiet", "--soft", start)
            run("git", "restore", "--source", start, "--staged", "--worktree", "--", VERSION_FILE, CHANGELOG)
            raise
        for package in packages:
            shutil.copy(package, "dist")
    print(f"Tagged v{version}; its packages are in dist/. To publish: git push --follow-tags")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    version = next_version(parser.parse_args().part)
    require_readiness(version)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        release(version)
    except (OSError, subprocess.CalledProcessError, KeyboardInterrupt) as error:
        sys.exit(f"The release stopped: {str(error) or 'interrupted'}")


if __name__ == "__main__":
    main()
