"""Counting calls, so that a test can hold the work that is done without a clock."""


def calls_to(monkeypatch, owner, name):
    """A list that gains the arguments of each call to this function or method."""
    calls, function = [], getattr(owner, name)

    def counted(*arguments, **keywords):
        calls.append(arguments)
        return function(*arguments, **keywords)

    monkeypatch.setattr(owner, name, counted)
    return calls
