"""Pack the service into one executable file, dist/greeter.pyz."""

import zipapp
from pathlib import Path

Path("dist").mkdir(exist_ok=True)
zipapp.create_archive(
    ".",
    "dist/greeter.pyz",
    interpreter="/usr/bin/env python3",
    main="greeter.server:main",
    filter=lambda path: path.parts[0] == "greeter" and path.suffix == ".py",
)
print("Built dist/greeter.pyz")
