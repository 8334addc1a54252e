"""The JSON API. Each function's name and docstring are its OpenAPI description."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from softgrade import __version__
from softgrade.export.options import Label, Options, Paper
from softgrade.web import changes, downloads, schemas, views
from softgrade.web.guards import LARGEST_UPLOAD
from softgrade.web.open_draft import OpenDraft
from softgrade.web.problems import Conflict
from softgrade.web.workspace import Workspace

_MOST_SENTENCES = 500  # In one answer.
_A_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}

router = APIRouter(
    prefix="/api",
    responses={"4XX": {"model": schemas.Problem, "description": "The request was refused."}},
    generate_unique_id_function=lambda route: route.name,
)


def _workspace(request: Request) -> Workspace:
    return request.app.state.workspace


TheWorkspace = Annotated[Workspace, Depends(_workspace)]


def _draft(draft_id: str, workspace: TheWorkspace) -> OpenDraft:
    return workspace.get(draft_id)


TheDraft = Annotated[OpenDraft, Depends(_draft)]


def _started_draft(draft: TheDraft) -> OpenDraft:
    if draft.about.state == "new":
        raise Conflict("this draft has no grades yet: start it first")
    return draft


StartedDraft = Annotated[OpenDraft, Depends(_started_draft)]


def _summary(workspace: Workspace, draft: OpenDraft, since: int | None = None) -> schemas.Summary:
    return views.summary(draft, since=since, is_waiting=workspace.worker.is_waiting(draft))


@router.get("/status")
def read_status(workspace: TheWorkspace) -> schemas.Status:
    """How far the models have loaded, and where the drafts are kept."""
    return schemas.Status(
        version=__version__,
        models=workspace.models.status,
        drafts_folder=str(workspace.folder),
        largest_upload=LARGEST_UPLOAD,
    )


@router.post("/models/load")
def load_models(workspace: TheWorkspace) -> schemas.Status:
    """Tries again to load the models, if that has failed."""
    workspace.models.load()
    return read_status(workspace)


@router.get("/drafts")
def list_drafts(workspace: TheWorkspace) -> list[schemas.ListedDraft]:
    """Every draft, the latest first."""
    return workspace.listed()


@router.post("/drafts", status_code=201, openapi_extra={"requestBody": {"required": True, "content": _A_FILE}})
async def create_draft(
    request: Request,
    workspace: TheWorkspace,
    name: Annotated[str, Query(min_length=1, max_length=255, description="The file's name, which tells its format.")],
) -> schemas.Summary:
    """Reads and measures the file that is the request's body: plain text, Markdown, Word, HTML or PDF."""
    data = await request.body()
    return await run_in_threadpool(lambda: _summary(workspace, workspace.create(name, data)))


@router.get("/drafts/{draft_id}")
def read_draft(workspace: TheWorkspace, draft: TheDraft, since: int | None = None) -> schemas.Summary:
    """The draft's state and its versions' levels. Ask again with `since` to learn which sentences have changed."""
    return _summary(workspace, draft, since)


@router.delete("/drafts/{draft_id}", status_code=204)
def delete_draft(workspace: TheWorkspace, draft_id: str) -> None:
    """Removes the draft for good."""
    workspace.delete(draft_id)


@router.get("/drafts/{draft_id}/outline")
def read_outline(workspace: TheWorkspace, draft: TheDraft) -> schemas.Outline:
    """The source's paragraphs, and the grades and terms to offer for it."""
    return views.outline(draft, workspace.models.status.grades)


@router.post("/drafts/{draft_id}/copy", status_code=201)
def copy_source(workspace: TheWorkspace, draft: TheDraft) -> schemas.Summary:
    """A new draft of the same source and terms, for other grades."""
    return _summary(workspace, workspace.create(draft.about.name, draft.file.source(), like=draft.about))


@router.post("/drafts/{draft_id}/start")
def start_leveling(workspace: TheWorkspace, draft_id: str, plan: schemas.Plan) -> schemas.Summary:
    """Gives a new draft its grades and terms. This returns at once, and leveling goes on in the background."""
    return _summary(workspace, workspace.start(draft_id, plan))


@router.post("/drafts/{draft_id}/stop")
def stop_leveling(workspace: TheWorkspace, draft: StartedDraft) -> schemas.Summary:
    """Cancels the leveling. The draft keeps what it has."""
    workspace.worker.stop(draft)
    return _summary(workspace, draft)


@router.post("/drafts/{draft_id}/resume")
def resume_leveling(workspace: TheWorkspace, draft: StartedDraft) -> schemas.Summary:
    """Goes on with leveling that was stopped, or that failed."""
    workspace.level(draft)
    return _summary(workspace, draft)


@router.get("/drafts/{draft_id}/sentences")
def read_sentences(
    draft: TheDraft,
    start: Annotated[int, Query(ge=0)] = 0,
    count: Annotated[int, Query(ge=1, le=_MOST_SENTENCES)] = _MOST_SENTENCES,
) -> list[schemas.Sentence]:
    """A stretch of the sentences, each with its choice at every grade."""
    return [views.sentence(draft, index) for index in range(len(draft.segments))[start : start + count]]


@router.get("/drafts/{draft_id}/sentences/{index}")
def read_sentence(draft: StartedDraft, index: int, grade: int) -> schemas.SentenceDetail:
    """One sentence, with its alternatives at a grade."""
    draft.check_index(index)
    return views.sentence_detail(draft, index, grade)


@router.post("/drafts/{draft_id}/sentences/{index}/easier")
def find_easier(workspace: TheWorkspace, draft: StartedDraft, index: int, grade: int) -> schemas.SentenceDetail:
    """Has the models try again for an easier wording, which takes seconds. What they find joins the alternatives."""
    draft.check_index(index)
    changes.find_easier(draft, index, grade, workspace.models)
    return views.sentence_detail(draft, index, grade)


@router.get("/drafts/{draft_id}/suggestion")
def read_suggestion(
    draft: StartedDraft,
    grade: int,
    skip: Annotated[list[int] | None, Query(description="The indexes of sentences to pass over.")] = None,
) -> schemas.Suggestion | None:
    """The sentence that would gain most from an easier wording, or null if no passage above the grade has one."""
    return views.next_suggestion(draft, grade, set(skip or ()))


@router.get("/drafts/{draft_id}/glossary")
def read_glossary(draft: StartedDraft, grade: int) -> list[schemas.GlossaryEntry]:
    """A version's glossary, in alphabetical order."""
    return [schemas.GlossaryEntry(term=entry.term, definition=entry.definition) for entry in draft.glossary(grade)]


@router.post("/drafts/{draft_id}/changes")
def make_changes(
    workspace: TheWorkspace, draft: StartedDraft, wanted: schemas.Changes, since: int | None = None
) -> schemas.Changed:
    """Picks, types or approves wordings, and edits the glossary. The changes are on disk when this returns."""
    undo = changes.apply_changes(draft, wanted, workspace.models)
    return schemas.Changed(undo=undo, summary=_summary(workspace, draft, since))


@router.get("/drafts/{draft_id}/export", response_class=Response, responses={200: {"content": _A_FILE}})
def export_versions(
    draft: StartedDraft,
    format: Annotated[str, Query(description="docx, pdf, md, text, html or jsonl.")],
    grade: Annotated[list[int] | None, Query(description="By default, all of the draft's grades.")] = None,
    label: Label = "auto",
    paper: Paper = "letter",
    glossary: bool = False,
    inline: bool = False,
) -> Response:
    """The versions as a file, or as a zip of files. The header Softgrade-Warnings is a JSON list of any losses."""
    grades = list(dict.fromkeys(grade or draft.grades))
    options = Options(paper=paper, label=label, glossary=glossary)
    return downloads.download(draft, format, grades, options, inline=inline)
