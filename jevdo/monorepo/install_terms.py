"""The part of a manifest that an install goes by. Only that bears on the packages that do not load this one."""

import json
import posixpath

from jevdo.tasks.data import json_object
from jevdo.tools import ecosystems
from jevdo.tools.ecosystems import NODE


def install_terms(path: str, text: str) -> str:
    """Return a manifest's text. Of a package.json, the keys that are known to steer no install are left out."""
    manifest = json_object(text) if posixpath.basename(path) == "package.json" else {}
    if not manifest:
        return text
    node = ecosystems.named(NODE)
    terms = {key: value for key, value in manifest.items() if key not in node.keys_unread_by_installs}
    if isinstance(terms.get("scripts"), dict):
        terms["scripts"] = {name: text for name, text in terms["scripts"].items() if name in node.install_scripts}
    return json.dumps(terms)
