from benchctl import Target, UsageError


class Local(Target):
    scheme = "local"
    usage = "local"
    description = "This machine, with benchctl's own Python."
    is_local = True

    def __init__(self, url: str) -> None:
        if url != "local":
            raise UsageError(f"'{url}' is not a target", "Write `local`, with nothing after it.")
        super().__init__(url)
