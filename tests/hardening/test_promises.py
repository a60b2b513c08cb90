from tests.hardening import promises
from tests.support import ROOT


def test_nothing_that_was_promised_is_gone_or_changed():
    promised = (ROOT / "tests/fixtures/promises.txt").read_text(encoding="utf-8").splitlines()
    broken = sorted(set(promised) - promises.promises())
    assert promised
    assert not broken, "\n".join(["These no longer hold:", *broken, "", promises.__doc__])


def test_only_changes_that_break_a_caller_count():
    def keeps(later):
        before = promises.signature("f", lambda a, b=1: None)
        return set(before) <= set(promises.signature("f", later))

    assert keeps(lambda a, b=1, c=2, *, d=3: None)
    assert not keeps(lambda a: None)
    assert not keeps(lambda a, b=2: None)
    assert not keeps(lambda a, c=2, b=1: None)
    assert not keeps(lambda a, b=1, *, c: None)
