"""A hybrid KEM in the shape that `implementation` takes. Put calls of your library in its place."""

import hashlib

from cryptography.hazmat.primitives.asymmetric import mlkem, x25519


class MlKem:
    def keygen(self):
        secret = mlkem.MLKEM768PrivateKey.generate()
        return secret.public_key().public_bytes_raw(), secret

    def encapsulate(self, public):
        shared, ciphertext = mlkem.MLKEM768PublicKey.from_public_bytes(public).encapsulate()
        return ciphertext, shared

    def decapsulate(self, secret, ciphertext):
        return secret.decapsulate(ciphertext)


class X25519:
    def keygen(self):
        secret = x25519.X25519PrivateKey.generate()
        return secret.public_key().public_bytes_raw(), secret

    def encapsulate(self, public):
        ciphertext, ephemeral = self.keygen()
        return ciphertext, self.decapsulate(ephemeral, public)

    def decapsulate(self, secret, ciphertext):
        return secret.exchange(x25519.X25519PublicKey.from_public_bytes(ciphertext))


class Hybrid:
    """SHA3-256 over both secrets and both ciphertexts. It is an example, and no standard."""

    classical, quantum = X25519(), MlKem()

    def keygen(self):
        (public_c, secret_c), (public_q, secret_q) = self.classical.keygen(), self.quantum.keygen()
        return public_c + public_q, (secret_c, secret_q)

    def encapsulate(self, public):
        cipher_c, shared_c = self.classical.encapsulate(public[:32])
        cipher_q, shared_q = self.quantum.encapsulate(public[32:])
        ciphertext = cipher_c + cipher_q
        return ciphertext, hashlib.sha3_256(shared_c + shared_q + ciphertext).digest()

    def decapsulate(self, secret, ciphertext):
        shared_c = self.classical.decapsulate(secret[0], ciphertext[:32])
        shared_q = self.quantum.decapsulate(secret[1], ciphertext[32:])
        return hashlib.sha3_256(shared_c + shared_q + ciphertext).digest()
