import pytest

from turning_git.gates.quotation import Source

# Each text, with what is quoted from it and what is not.
CASES = [
    ("Balance: -120.50", ["-120.50", "Balance: -120.50"], ["120.50", "50", "-120", "Balance: -"]),
    ("Balance −120.50, fee –3", ["-120.50", "−120.50", "-3"], ["120.50", "3"]),
    ("Refund -$120.50 or $-7", ["-$120.50", "-120.50", "-7"], ["120.50", "$120.50", "7"]),
    ("Total EUR-120.50", ["-120.50", "EUR-120.50", "EUR"], ["120.50"]),
    ("Total -EUR 120.50", ["-120.50", "-EUR 120.50", "EUR"], ["120.50", "EUR 120.50"]),
    ("USD-7 EUR-8, -CHF9", ["-7", "-8", "-9"], ["7", "8", "9"]),
    ("5 EUR-9 EUR, TOP-10, AMATEUR-3", ["9", "10", "3"], ["-9", "-10", "-3"]),
    ("Saldo 120,50- EUR", ["120,50-"], ["120,50", "120", "50"]),
    ("Pay 120.50.", ["120.50"], ["-120.50", "120.5", "20.50", "120"]),
    ("Pages 10-20 of INV-120, 5%-9%", ["10", "20", "120", "INV-120", "9%"], ["-20", "-120", "-9"]),
    ("- 120.50\n- +8", ["120.50", "8", "+8"], ["-120.50"]),
    ("1,234.50 and 1.234,60 and 1'234", ["1,234.50", "1.234,60"], ["1", "234.50", "234", "60"]),
    ("1\u202f234,50 for 2 120.50", ["1 234,50", "2", "120.50"], ["234,50"]),
    ("Rooms 1,2,3 at .5 or No.7", ["2", "1,2", ".5", "7"], ["5"]),
    ("USD12.50 for 3kg of A12B", ["12.50", "3", "A12B"], ["A12", "12B"]),
    ("This is unacceptable.", ["unacceptable", "is unacceptable."], ["acceptable", "e", "his"]),
    ("unacceptable, then acceptable", ["acceptable"], ["Acceptable", "accept"]),
    ("She said “it’s fine”", ['"it\'s fine"', "it’s fine"], ["it is fine"]),
    ("John's \"no\", we can't", ["John", "“no”", "can’t"], ["can", "we can", "t"]),
    ("cafe\u0301 in Zu\u00adrich", ["café", "Zurich"], ["cafe", "caf", "rich"]),
    ("неприемлемо", ["неприемлемо"], ["приемлемо"]),
    ("किताब यहाँ", ["किताब"], ["कि", "ताब"]),
    ("To lost.property@a.org.", ["lost.property@a.org"], ["property@a.org", "lost.property@a"]),
    ("To my-cat@a.co.uk", ["my-cat@a.co.uk", "a.co.uk"], ["cat@a.co.uk", "my-cat@a.co"]),
    ("余额为-120.50元，来自北\n京的iPhone店", ["-120.50元", "北京", "iPhone"], ["120.50", "Phone"]),
    ("1月-3月は▲500円、合計一百二十", ["3月", "▲500円", "一百二十"], ["500円", "二十", "-3"]),
    ("ราคาที่ดีมาก", ["ดีมาก", "ราคา"], ["ราคาท"]),
    ("서울에서 만나요", ["서울"], ["부산"]),
]


@pytest.mark.parametrize(("text", "quoted", "others"), CASES)
def test_only_whole_words_and_signed_numbers_are_quotations(text, quoted, others):
    assert [value for value in [*quoted, *others] if Source(text).has(value)] == quoted
