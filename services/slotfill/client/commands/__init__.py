"""One module a command. Each has `register(commands)` and imports heavy things only inside its handler."""
