"""Every setting, read from environment variables that start with WAYMOOT_."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from platformdirs import user_data_path
from pydantic import AfterValidator, Field, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from ontology.content import Strict
from ontology.errors import WaymootError, describe
from ontology.recommendation import Method

File = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Url = Annotated[str, Field(pattern=r"^https?://[^/\s]\S*$")]
Port = Annotated[int, Field(ge=0, le=65535)]


def _store_url(url: str) -> str:
    if not re.match(r"sqlite:///.|postgres(ql)?(\+psycopg)?://([^@/]*@)?(\[.*\]|[^:/@]*)(:\d+)?([/?][^@]*)?$", url):
        raise ValueError(
            "should be sqlite:///PATH, or postgresql://USER:PASSWORD@HOST/NAME with any @ or / as %40, %2F"
        )
    return url


class Paper(Strict):
    """The parameters of the `paper` method. `docs/methods.md` explains each."""

    neighbours: int = Field(default=15, ge=1)
    cost: Literal["davies-bouldin", "cs"] = "davies-bouldin"
    centres: int = Field(default=12, ge=2)
    countries: int = Field(default=50, ge=2)
    imperialists: int = Field(default=5, ge=1)
    rounds: int = Field(default=100, ge=1)
    beta: float = Field(default=2, gt=0)
    angle: float = Field(default=45, ge=0, le=90)
    revolution: float = Field(default=0.1, ge=0, le=1)
    xi: float = Field(default=0.1, ge=0)
    smallest: float = Field(default=0.04, ge=0, le=0.5)
    sample: int = Field(default=500, ge=2)
    fuzziness: float = Field(default=2, gt=1)
    seed: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _every_empire_has_a_colony(self) -> Self:
        if self.countries < 2 * self.imperialists:
            raise ValueError("there should be at least twice as many countries as imperialists")
        return self


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="WAYMOOT_", env_nested_delimiter="_", env_nested_max_split=1, env_ignore_empty=True, frozen=True
    )

    home: File = user_data_path("waymoot")
    demo: bool = False
    online: bool = False
    weather_url: Url = Field(default="https://api.open-meteo.com/v1/forecast", repr=False)  # it may hold a key
    tile_url: Url = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
    tile_credit: str = "© OpenStreetMap contributors"
    nominatim_url: Url = Field(default="https://nominatim.openstreetmap.org", repr=False)
    overpass_url: Url = Field(default="https://overpass-api.de/api/interpreter", repr=False)
    method: Method = "tuned"
    paper: Paper = Paper()
    store_url: Annotated[str, AfterValidator(_store_url)] | None = Field(default=None, repr=False)
    xmpp_host: str = "127.0.0.1"
    xmpp_listen: str = "127.0.0.1"
    xmpp_port: Port | None = None
    xmpp_domain: str = Field(default="localhost", pattern=r"^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$")
    web_listen: str = "127.0.0.1"
    web_port: Port | None = None
    web_url: Annotated[Url, AfterValidator(lambda url: url.rstrip("/"))] | None = None
    web_origins: Annotated[str, Field(pattern=r"^([\s,]*[a-z]+://[^/\s,*]+/?)*[\s,]*$")] = ""
    jid: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]+@[A-Za-z0-9.-]+$")] | None = None
    password_file: File | None = None
    ca_file: File | None = None

    @property
    def origins(self) -> list[str]:
        """The other sites whose pages may call the API."""
        return [origin.rstrip("/").lower() for origin in self.web_origins.replace(",", " ").split()]

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            raise WaymootError(f"a WAYMOOT_ environment variable is wrong: {describe(error)}") from None
        except SettingsError:
            raise WaymootError(
                "WAYMOOT_PAPER is no setting; set one of its parts, such as WAYMOOT_PAPER_COST"
            ) from None
