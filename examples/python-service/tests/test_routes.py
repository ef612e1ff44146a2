import unittest

from greeter import VERSION
from greeter.server import route


class Routes(unittest.TestCase):
    def test_health_gives_the_version(self):
        status, body = route("/health")
        self.assertEqual((status, body["version"]), (200, VERSION))

    def test_greeting_uses_the_name(self):
        self.assertEqual(route("/greeting?name=Ada"), (200, {"greeting": "Hello, Ada!"}))

    def test_unknown_path_is_not_found(self):
        self.assertEqual(route("/nowhere")[0], 404)
