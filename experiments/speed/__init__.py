"""softgrade's speed and memory, beside Marian's, PyTorch's, transformers' and CTranslate2's."""
