"""An agent that keeps its briefs and runs one prepared shell script a turn."""

import shlex
import textwrap

_PROGRAM = """
turn=$(($(ls "$home" | grep -c '^brief') + 1))
cat > "$home/brief-$turn"
echo agent >> "$home/trail"
if [ -f "$home/turn-$turn" ]; then bash -e "$home/turn-$turn"; else echo "answer $turn"; fi
"""


class ScriptedAgent:
    def __init__(self, repo):
        self.home = repo.path.parent / "agent"
        self.home.mkdir()
        (self.home / "trail").touch()
        (self.home / "program").write_text(f"home={shlex.quote(str(self.home))}{_PROGRAM}")
        repo.env["JEV_AGENT"] = shlex.join(["bash", str(self.home / "program")])
        repo.env["TRAIL"] = str(self.home / "trail")

    def will(self, *scripts):
        for turn, script in enumerate(scripts, 1):
            (self.home / f"turn-{turn}").write_text(textwrap.dedent(script))

    @property
    def briefs(self):
        return [file.read_text() for file in sorted(self.home.glob("brief-*"))]

    @property
    def trail(self):
        """Every Action and every turn, in the order that they ran."""
        return (self.home / "trail").read_text().split()


def traced(repo, name, description, run="true", **keys):
    """An approved Action that adds its name to the trail."""
    repo.action(name, description=description, run=f'echo {name} >> "$TRAIL"\n{run}', **keys)
