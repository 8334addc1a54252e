"""How the glossary's words were chosen, and how well it and the hard words do."""
