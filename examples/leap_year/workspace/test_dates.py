import pytest

from dates import is_leap


@pytest.mark.parametrize("year, leap", [(2023, False), (2024, True), (1900, False), (2000, True)])
def test_is_leap(year, leap):
    assert is_leap(year) is leap
