import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from dacap.server import desks


@pytest.mark.parametrize(("patience", "overtakes"), [(60, False), (0.01, True)])
def test_a_request_waits_for_another_unless_that_is_slow(monkeypatch, patience, overtakes):
    begun, go_on = threading.Event(), threading.Event()

    def answer(request):
        if request == "slow":
            begun.set()
            go_on.wait()
        return request

    monkeypatch.setattr(desks, "answer", answer)
    monkeypatch.setattr(desks, "PATIENCE_SECONDS", patience)
    with ThreadPoolExecutor(2) as pool:
        slow = pool.submit(desks._answer_alone, "slow")
        begun.wait()
        quick = pool.submit(desks._answer_alone, "quick")
        overtook = bool(wait([quick], timeout=30 if overtakes else 0.2).done)
        go_on.set()
    assert (overtook, slow.result(), quick.result()) == (overtakes, "slow", "quick")
    assert not desks._ONE_AT_A_TIME.locked()
