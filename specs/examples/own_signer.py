"""A signer in the shape that `implementation` takes: Ed25519 from PyNaCl's classes."""

from nacl.signing import SigningKey, VerifyKey


class Signer:
    def keygen(self):
        secret = SigningKey.generate()
        return bytes(secret.verify_key), secret

    def sign(self, secret, message):
        return secret.sign(message).signature

    def verify(self, public, message, signature):
        VerifyKey(public).verify(message, signature)  # to raise is to reject
        return True
