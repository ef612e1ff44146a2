"""Pack the service into one executable file, dist/greeter.pyz."""

import shutil
import tempfile
import zipapp
from pathlib import Path

Path("dist").mkdir(exist_ok=True)
with tempfile.TemporaryDirectory() as staging:
    shutil.copytree("greeter", Path(staging, "greeter"), ignore=shutil.ignore_patterns("__pycache__"))
    zipapp.create_archive(staging, "dist/greeter.pyz", interpreter="/usr/bin/env python3", main="greeter.server:main")
print("Built dist/greeter.pyz")
