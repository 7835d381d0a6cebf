"""A shop whose changes a test can stop halfway."""

from .hook import Hook
from .rpc_proxy import RpcProxy
from .shop import Shop


class Rig(Shop):
    """Its order service has a hook, and reaches stock through a proxy."""

    def start_all(self) -> None:
        self.hook = self.own(Hook())
        self.to_stock = self.own(RpcProxy(self.stock.url))
        self.start_stock()
        self.start_order(hook_url=self.hook.url, stock_url=self.to_stock.url)
        self.start_worker()
