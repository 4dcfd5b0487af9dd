"""Opening hours as mappers mean them, each on its place's own clock.

What is in doubt is unknown, which never closes a place and never promises one. `spelling` and `syntax` read a text into
`rules`, of which `dates`, `times` and `calendars` know the parts; `timetables` applies them to places.
"""

from waymoot.world.hours.syntax import tidied
from waymoot.world.hours.timetables import Hours

__all__ = ["Hours", "tidied"]
