"""The screens that fill the terminal. Each is imported when it is first shown."""
