import unittest

from tests.client import get


class FrontPageTest(unittest.TestCase):
    def test_counts_the_products(self) -> None:
        self.assertEqual(get("/"), "<h1>3 products</h1>")
