"""What fills a seat: models behind an API, local models, Python objects and people."""

from dynaeval.players.keys import load_env
from dynaeval.players.player import DownloadError, Player
from dynaeval.players.prices import Price
from dynaeval.players.roster import Players
from dynaeval.players.settings import Settings

__all__ = ["DownloadError", "Player", "Players", "Price", "Settings", "load_env"]
