"""What verdicts.py measures. Each arm gets a function and an input of its own."""

import hashlib


def numbers(count):
    return list(range(count))


def total_a(items):
    result = 0
    for item in items:
        result += item
    return result


def total_b(items):
    result = 0
    for item in items:
        result += item
    return result


def block(size):
    return b"x" * size


def digest(data):
    return hashlib.sha256(data).digest()


def records(count):
    return [{"id": number, "name": str(number)} for number in range(count)]


def empty():
    pass
