"""action.yml and the workflows, by GitHub's schemas and by actionlint."""

import json

import pytest
from job_runner import ACTION
from shipping import committed_copy
from support import PROJECT, need_program

WORKFLOWS = sorted((PROJECT / ".github/workflows").glob("*.yml"))


@pytest.mark.parametrize(("schema", "files"), [("actions", [PROJECT / "action.yml"]), ("workflows", WORKFLOWS)])
def test_githubs_schema_accepts_them(repo, schema, files):
    ran = repo.run(need_program("check-jsonschema"), "--builtin-schema", f"vendor.github-{schema}", *files)
    assert ran.code == 0, ran.text


def test_actionlint_accepts_the_workflows_and_the_manuals_examples(tmp_path, env):
    project = committed_copy(tmp_path / "project", env)
    examples = [block.partition("```")[0] for block in project.read("docs/github.md").split("```yaml\n")[1:]]
    assert examples
    for number, example in enumerate(examples):
        project.write(f".github/workflows/example-{number}.yml", example.replace("OWNER/jevdo@REF", "./"))
    ran = project.run(need_program("actionlint"))
    assert ran.code == 0, ran.text


def test_actionlint_accepts_the_actions_own_steps(repo):
    """It reads no composite's steps, so they are given to it as a reusable workflow."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: output["value"] for name, output in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    repo.write(".github/workflows/steps.yml", json.dumps(workflow, indent=1))
    ran = repo.run(need_program("actionlint"))
    assert ran.code == 0, ran.text


def test_no_expression_becomes_shell_text():
    scripts = [step["run"] for step in ACTION["runs"]["steps"] if "run" in step]
    assert scripts
    assert not [script for script in scripts if "${{" in script]


def test_setting_up_python_leaves_the_jobs_own_in_place():
    (step,) = (step for step in ACTION["runs"]["steps"] if "uses" in step)
    assert step["with"]["update-environment"] is False
