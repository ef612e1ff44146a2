"""The programs that an Action's shell code names, on any path through it."""

import os
from collections.abc import Mapping

from jevdo.files import decode
from jevdo.library.action import Action
from jevdo.shell.interpreters import SHELL, language_of
from jevdo.shell.parse import commands, is_literal, syntax

ANY_PROGRAM = "*"
MAX_BYTES = 20_000


def written_programs(action: Action, files: Mapping[str, bytes]) -> list[str]:
    """Return the name of each command's program, but for the `files` themselves. ANY_PROGRAM stands for a doubt."""
    texts = []
    directories = set()
    for bound in action.bindings():
        texts += bound.scripts
        directories.add(bound.cwd)
    for path, content in files.items():
        if len(content) > MAX_BYTES or language_of(path, decode(content)) != SHELL:
            return [ANY_PROGRAM]
        texts.append(decode(content))

    names = set()
    for text in set(texts):
        # The grammar overlooks backticks in a here-document.
        if "`" in text or syntax(text).has_error:
            return [ANY_PROGRAM]
        for command in commands(text):
            word = command.words[0]
            if not is_literal(word):
                return [ANY_PROGRAM]
            is_own_file = all(os.path.normpath(os.path.join(cwd, word)) in files for cwd in directories)
            if "/" not in word or not is_own_file:
                names.add(os.path.basename(word))
    return sorted(names)
