"""The commands: arguments, progress bars, prompts and exit statuses. Nothing else prints or exits."""
