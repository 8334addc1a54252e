"""The page for teachers: a local server, its JSON API, and the drafts that it keeps on disk.

static/ (the page) → guards → routes → workspace → open_draft → draft_file
                                ↓          ↓
                         views, changes  worker → models
"""
