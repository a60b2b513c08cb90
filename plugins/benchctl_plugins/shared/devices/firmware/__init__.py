"""The C sources of the firmware. It is a package, so that it can travel to a remote target."""
