"""From a project's own tasks to draft Actions."""
