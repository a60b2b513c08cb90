"""The hybrid KEM of quantum-safe-py, for `implementation`. Needs that package."""

from quantum_safe import HybridCipherText, HybridKEM, PublicKey


class Hybrid:
    kem = HybridKEM()

    def keygen(self):
        pair = self.kem.generate_keypair()
        return pair.public.raw_bytes, pair.secret

    def load_public(self, public):
        return PublicKey(public, self.kem.algorithm)

    def encapsulate(self, public):
        ciphertext, shared = self.kem.encapsulate(public)
        return ciphertext.to_bytes(), shared

    def decapsulate(self, secret, ciphertext):
        return self.kem.decapsulate(
            secret, HybridCipherText.from_bytes(ciphertext, secret.algorithm)
        )
