"""The page for teachers: a local server, its JSON API, and the drafts that it keeps on disk.

The page is in `static/`. Its requests pass `guards` and reach `routes`, which read a draft through `views` and alter it
through `changes`. The `workspace` holds each `open_draft` with its `draft_file`, and has the `worker` level it with the
`models`.
"""
