"""exec:, for any command that runs another and passes its stdin and stdout through."""

from benchctl import BenchctlError, MeasureError, Target, UsageError
from benchctl_plugins.remote import words


class Launcher(Target):
    scheme = "exec"
    usage = "exec:COMMAND"
    description = "Wherever a launcher leads, such as 'exec:docker exec -i NAME'."

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self._launcher = words.split(url.partition(":")[2], f"the target {url!r}")
        if not self._launcher:
            raise UsageError(
                "An exec: target needs a command.", "Write, say, 'exec:docker exec -i NAME'."
            )

    def command(self, argv: list[str]) -> list[str]:
        if "{}" in self._launcher:
            return [words.join(argv) if word == "{}" else word for word in self._launcher]
        return [*self._launcher, *argv]

    def explain(self, exit_code: int | None, stderr: str) -> BenchctlError | None:
        if exit_code == 0 or "not a TTY" in stderr:
            return MeasureError(
                f"Cannot start on {self.url}: the launcher does not pass its input on.",
                "With docker, podman and kubectl, use -i and not -t. If the launcher takes the "
                "command as one string, mark its place with {}, as in 'exec:sh -c {}'.",
            )
        return None
