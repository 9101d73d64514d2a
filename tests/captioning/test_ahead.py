import pytest

from captioning.support.ahead import ahead


@pytest.mark.parametrize("at_once", [1, 3])
def test_results_and_errors_come_in_order_and_little_is_done_ahead(at_once):
    numbers = iter([1, 0, 4, 5, 8, 10])
    results = ahead(lambda number: 40 // number, numbers, at_once)
    assert next(results)() == 40
    with pytest.raises(ZeroDivisionError):
        next(results)()
    assert next(results)() == 10
    assert list(numbers) == [5, 8, 10][at_once - 1 :]
