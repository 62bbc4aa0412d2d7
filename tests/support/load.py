"""Crowds of simulated phones, and the check that nothing of theirs was lost or doubled."""

import asyncio
import random
from contextlib import closing

from sqlalchemy import select

from app.domain.tally import Count
from app.store.database import Database
from app.store.tallies import tallies
from app.store.verification import verify
from benchmarks.load.phones import enlist, tap


def crowd(server, size):
    """A new election with a phone at each box."""
    boxes = [
        {"id": f"b{n}", "path": ["ADANA", f"D{n % 5}"], "number": str(n), "registered": 400}
        for n in range(size)
    ]
    election = server.election(boxes)
    return election, enlist(server.database, election.id, [box["id"] for box in boxes])


def tap_until(ports, phones, until, connections=16):
    """One to five taps at a time."""
    taps = random.Random(len(phones))
    run = asyncio.run(
        tap(ports, phones, seconds=90, taps=lambda: taps.randint(1, 5), connections=connections, until=until)
    )
    assert run.seconds < 90, f"waited in vain: {run.statuses}"
    return run


def assert_all_arrives_once(ports, location, election_id, phones):
    """Lets the phones send what they still hold, and compares each tally with theirs, ballot by ballot."""
    run = tap_until(
        ports, phones, lambda _: all(phone.stored == len(phone.ballots) + 1 for phone in phones), 1
    )
    assert set(run.statuses) <= {200, 503}
    with closing(Database(location)) as database, database.snapshot() as snapshot:
        rows = snapshot.execute(
            select(tallies.c.id, tallies.c.state).where(tallies.c.election == election_id)
        )
        counts = {tally: Count(**state) for tally, state in rows}
        assert [each for each in verify(snapshot).differences if election_id in each.subject] == []
    stored = {
        tally: "".join(count.choices[place] for place in count.sequence()) for tally, count in counts.items()
    }
    assert stored == {tally: ballots for phone in phones for tally, ballots in phone.acknowledged.items()}
