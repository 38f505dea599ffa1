import unittest

from shop.catalogue import unavailable
from tests.client import get


class SearchTest(unittest.TestCase):
    def test_finds_part_of_a_name(self) -> None:
        self.assertEqual(get("/search", q="tea"), "<h1>1 found for tea</h1>")

    def test_lists_what_is_not_stocked_in_order(self) -> None:
        self.assertEqual(unavailable(["wok", "mug", "pan"], ["mug"]), ["wok", "pan"])
