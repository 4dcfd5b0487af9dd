"""The wire: connections, stanzas and the Prosody server. Every remedy for SPADE and Prosody lives here."""

import sys
from types import ModuleType

# SPADE imports its built-in server, which is never started here. That takes a third of a second, and leaves a folder
# in the temporary directory.
if "pyjabber" not in sys.modules:
    for _module, _name in (("pyjabber.server", "Server"), ("pyjabber.server_parameters", "Parameters")):
        setattr(sys.modules.setdefault(_module, ModuleType(_module)), _name, None)
