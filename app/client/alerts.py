"""Alerts, drills and ROC analysis."""

from app.client.transport import Transport


class AlertCalls(Transport):
    pass
