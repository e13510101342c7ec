"""One function to a command. `arguments.py` lists them, with their options."""
