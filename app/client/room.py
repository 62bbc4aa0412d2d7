"""Totals, the map, the list of boxes and the projection."""

from app.client.transport import Transport


class RoomCalls(Transport):
    pass
