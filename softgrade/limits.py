"""The largest inputs that softgrade takes. Each is far above real use, and docs/limits.md states them."""

LONGEST_LINE = 100_000  # Characters, in any text file or in a Word file's paragraph.
LARGEST_DOCUMENT = 50 * 10**6  # Bytes of text to rewrite, measure or score.
LARGEST_PAIR_FILE = 10**9
LARGEST_UNPACKED = 200 * 10**6  # Bytes in a .docx or xlsx file.
LARGEST_BEAM = 100
LARGEST_VOCABULARY = 999_999
MOST_WORDS = 600_000  # In a document. War and Peace has about 570,000.
MOST_PAGES = 2_000  # In a PDF.
