from shop.pricing import total
from shop.receipt import receipt


def test_total_without_a_coupon():
    assert total(1000) == 1200


def test_tax_follows_the_discount():
    assert total(1000, 250) == 900


def test_receipt_shows_the_discount():
    assert receipt(1000, 250) == ["Goods 1000", "Discount 250", "Total 900"]
