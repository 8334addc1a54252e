"""The pair record, its file formats, splits and batches."""
