"""A cipher in the shape that `implementation` takes: RC4 in pure Python."""


class Rc4:
    def encryptor(self, key):
        state, j = list(range(256)), 0
        for i in range(256):
            j = (j + state[i] + key[i % len(key)]) % 256
            state[i], state[j] = state[j], state[i]
        position = [0, 0]

        def transform(data):
            (i, j), output = position, bytearray(data)
            for at in range(len(output)):
                i = (i + 1) % 256
                j = (j + state[i]) % 256
                state[i], state[j] = state[j], state[i]
                output[at] ^= state[(state[i] + state[j]) % 256]
            position[:] = i, j
            return bytes(output)

        return transform
