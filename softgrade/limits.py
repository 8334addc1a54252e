"""The largest inputs that softgrade takes. docs/reference/limits.md states them."""

# A document to level or measure. War and Peace, with about 570,000 words, fits.
MOST_WORDS = 600_000
MOST_PARAGRAPHS = 100_000  # Each line of a text and each cell of a table counts as one.
MOST_PAGES = 2_000  # In a PDF.
LARGEST_TEXT = 10 * 10**6  # Bytes of plain text or Markdown.

LONGEST_LINE = 100_000  # Characters, in any text file or in a Word file's paragraph.
MOST_LINES = 500_000  # With --lines.
LARGEST_DOCUMENT = 50 * 10**6  # Bytes in a file to score, in one for --lines, or in a Word file's main part.
LARGEST_PAIR_FILE = 10**9
LARGEST_UNPACKED = 200 * 10**6  # Bytes in a PDF, or in a .docx or xlsx file once it is unpacked.
LARGEST_BEAM = 100
LARGEST_VOCABULARY = 999_999
