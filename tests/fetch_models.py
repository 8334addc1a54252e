"""Downloads the hub models that some tests need."""

from softgrade.models.t5.pretrained import PINNED, Pretrained

if __name__ == "__main__":
    for name in PINNED:
        for file in ("spiece.model", "model.safetensors"):
            Pretrained.named(name).file(file)
