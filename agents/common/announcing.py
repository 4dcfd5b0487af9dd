"""What an agent says of itself in its presence."""

from datetime import UTC, datetime

import psutil

from ontology.society import Announcement


def own_announcement(url: str | None = None) -> Announcement:
    process = psutil.Process()
    return Announcement(pid=process.pid, since=datetime.fromtimestamp(process.create_time(), UTC), url=url)
