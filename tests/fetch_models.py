"""Downloads the hub models that some tests need."""

from softgrade.models.hub import PINNED, HubModel, download

if __name__ == "__main__":
    download([HubModel.named(name) for name in PINNED])
