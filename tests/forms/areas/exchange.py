"""Imports."""

from tests.forms.scene import prompts_file
from tests.forms.sendings import Send, sends, to

ONLY_READ = {
    *("imports", "browse_prompts", "read_prompt"),
    *("exports", "export", "own_data", "export_own_data"),
}


@sends("upload")
def upload(scene):
    return Send({"uploads": prompts_file()})


@sends("api:imports")
def import_by_script(scene):
    # Each request has an upload of its own to report on it, which is forgotten after a day.
    return Send({"files": prompts_file()}, is_multipart=True, ignored_tables=("exchange_upload",))


@sends("preview")
def confirm_upload(scene):
    return Send({"confirm": "", "f0-c0": "prompt"}, {"upload_id": scene.previewed_upload().pk})


@sends("discard_upload", "api:upload", "api:confirm_upload")
def about_an_upload(scene):
    return Send({}, {"upload_id": scene.previewed_upload().pk})


@sends("undo_import", "api:undo_import")
def undo_import(scene):
    return Send({}, {"import_id": scene.imported()})


@sends("link_voter")
def link_voter(scene):
    scene.imported()
    return to(scene.study.voters.get(name="Imported voter"), email=scene.member.email)
