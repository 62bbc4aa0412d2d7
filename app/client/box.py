"""One box in detail."""

from app.client.transport import Transport


class BoxCalls(Transport):
    pass
