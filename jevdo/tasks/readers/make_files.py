"""The makefile parser's only way to the project's files."""

from typing import NamedTuple

from jevdo.tasks.project import Project


class FileAccess(NamedTuple):
    project: Project
    cwd: str

    def text(self, path: str) -> str:
        return self.project.text(path)

    def paths(self, word: str, *, directories_too: bool = False) -> list[str]:
        """Return what a word names, from make's working directory."""
        return self.project.paths(word, self.cwd, directories_too=directories_too)
