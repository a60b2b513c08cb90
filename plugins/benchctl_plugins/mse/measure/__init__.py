"""Message Stream Encryption, and the code that measures it on a target."""
