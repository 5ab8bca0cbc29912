"""The `annealbench` command: its subcommands, and what they print."""
