"""A shop with a file of tokens: one caller for each role."""

import hashlib
import secrets
from functools import cached_property
from pathlib import Path

from .client import Client
from .shop import Shop

NAMES = {"shop": "storefront", "viewer": "vic", "support": "sam", "warehouse": "wanda",
         "admin": "zoë", "service": "robot"}


def hashed(token: str) -> str:
    return f"sha256:{hashlib.sha256(token.encode()).hexdigest()}"


class Staffed(Shop):
    """Its programs log at debug level. Every other token stands in the file as its hash."""

    @cached_property
    def tokens(self) -> dict[str, str]:
        """By role."""
        return {role: secrets.token_hex(16) for role in NAMES}

    @cached_property
    def tokens_file(self) -> Path:
        path = self.log_dir / "tokens"
        path.write_text("".join(
            f"{NAMES[role]} {role} {hashed(token) if number % 2 else token}\n"
            for number, (role, token) in enumerate(self.tokens.items())), "utf-8")
        return path

    def order_as(self, role: str) -> Client:
        return self.client(self.order, self.tokens[role])

    def stock_as(self, role: str) -> Client:
        return self.client(self.stock, self.tokens[role])

    def _settings(self, name: str) -> dict[str, str]:
        own = {"tokens_file": str(self.tokens_file)} if name in ("order", "stock") else {}
        return super()._settings(name) | {"log_level": "debug"} | own
