"""One reader per task-file format. Nothing is ever run to find out what a file means.

A reader has one or both of these functions:

- `calls(project, words, scope)` returns the tasks that a command line asks its runner for.
- `load(project, directory)` returns the directory's task file, if it has one.
"""
