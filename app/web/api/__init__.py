"""The REST API: a module per resource, each with a `router`."""

ELECTION = "/api/v1/elections/{election}"
BOX = ELECTION + "/boxes/{box}"
BOX_CONTEST = BOX + "/contests/{contest}"
CONTEST = ELECTION + "/contests/{contest}"
