import pytest

from interfaces.ports import reserve
from ontology.errors import WaymootError


def test_a_port_that_was_asked_for_must_be_free_and_the_standard_one_need_not():
    with reserve("127.0.0.1", 0, 0, "PORT") as taken:
        port = taken.getsockname()[1]
        with pytest.raises(WaymootError, match="Set PORT"):
            reserve("127.0.0.1", port, 0, "PORT")
        with reserve("127.0.0.1", None, port, "PORT") as other:
            assert other.getsockname()[1] != port
