"""Downloads the hub models that some tests need."""

import shutil

from softgrade.models.hub import PINNED, HubModel, download
from tests import real_server

if __name__ == "__main__":
    download([HubModel.named(name) for name in PINNED])
    if shutil.which("llama-server"):
        for file in real_server.FILES:
            HubModel.named(real_server.SMALLEST).file(file)
