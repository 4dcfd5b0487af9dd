"""Opening hours in OpenStreetMap's syntax, read as their authors meant them, in each place's local time.

Whatever is in doubt is unknown: such a place is never left out as closed, and never promised to be open. `spelling`,
`tokens` and `syntax` parse a text into `rules`. `days`, `dates`, `times` and `calendars` handle the parts of a rule,
and `timetables` applies rules to places.
"""

from waymoot.world.hours.syntax import tidied
from waymoot.world.hours.timetables import Hours

__all__ = ["Hours", "tidied"]
