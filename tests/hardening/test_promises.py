from tests.hardening import promises


def test_nothing_that_was_promised_is_gone_or_changed():
    promised = promises.promised()
    broken = promises.broken(promised, promises.promises())
    assert promised
    assert not broken, "\n".join(["These no longer hold:", *broken, "", promises.__doc__])


def test_only_changes_that_break_a_caller_count():
    def keeps(later):
        before = promises.signature("f", lambda a, b=1: None)
        return not promises.broken(set(before), set(promises.signature("f", later)))

    assert keeps(lambda a, b=1, c=2, *, d=3: None)
    assert not keeps(lambda a: None)
    assert not keeps(lambda a, b=2: None)
    assert not keeps(lambda a, c=2, b=1: None)
    assert not keeps(lambda a, b=1, *, c: None)


def test_a_command_may_come_to_require_less_but_not_more():
    assert not promises.broken({"new requires name"}, {"new requires nothing"})
    assert promises.broken({"new requires nothing"}, {"new requires name"})
    assert promises.broken({"new requires name"}, {"new requires kind"})
    assert promises.broken({"new requires name"}, {"old requires name"})
