"""The commands, grouped by job. Each imports what is slow only when it runs, so that `--help` is quick."""
