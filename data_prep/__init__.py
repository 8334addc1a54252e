"""Everything that knows one corpus's quirks: download, parse, align and clean, into pair files."""
