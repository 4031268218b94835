from django.urls import path

from exchange.copying import views as copying
from exchange.editor.views import reading, selections, writing
from exchange.exports import seats, win_rates
from exchange.exports import views as exports
from exchange.importing.views import imports, uploads, voters

urlpatterns = [
    path("studies/<slug:slug>/setup/upload/", uploads.upload, name="upload"),
    path("studies/<slug:slug>/setup/upload/<uuid:upload_id>/", uploads.preview, name="preview"),
    path("studies/<slug:slug>/setup/upload/<uuid:upload_id>/discard/", uploads.discard_upload, name="discard_upload"),
    path("studies/<slug:slug>/setup/imports/", imports.imports, name="imports"),
    path("studies/<slug:slug>/setup/imports/<int:import_id>/undo/", imports.undo, name="undo_import"),
    path("studies/<slug:slug>/setup/prompts/", reading.browse, name="browse_prompts"),
    path("studies/<slug:slug>/setup/prompts/<int:pk>/", reading.read, name="read_prompt"),
    path("studies/<slug:slug>/setup/prompts/<int:pk>/edit/", writing.edit, name="edit_prompt"),
    path("studies/<slug:slug>/setup/prompts/new/", writing.add, name="add_prompt"),
    path("studies/<slug:slug>/setup/prompts/several/", writing.add_many, name="add_prompts"),
    path("studies/<slug:slug>/setup/prompts/tag/", selections.tag, name="tag_prompts"),
    path("studies/<slug:slug>/setup/prompts/retire/", selections.retire, name="retire_prompts"),
    path("studies/<slug:slug>/setup/prompts/erase/", selections.erase, name="erase_prompts"),
    path("studies/<slug:slug>/setup/prompts/copy/", copying.copy_from_study, name="copy_prompts"),
    path("studies/<slug:slug>/setup/duplicate/", copying.duplicate, name="duplicate_study"),
    path("studies/<slug:slug>/setup/imported-voters/", voters.imported_voters, name="imported_voters"),
    path("studies/<slug:slug>/setup/imported-voters/<int:pk>/", voters.link, name="link_voter"),
    path("studies/<slug:slug>/export/", exports.choose, name="exports"),
    path("studies/<slug:slug>/export/<slug:kind>.<slug:format>", exports.download, name="export"),
    path("studies/<slug:slug>/team/win-rates.<slug:format>", win_rates.download, name="export_win_rates"),
    path("studies/<slug:slug>/plan/seats.<slug:format>", seats.download, name="export_seats"),
    path("account/data/", exports.own_data, name="own_data"),
    path("account/data/palate-my-data.jsonl", exports.download_own_data, name="export_own_data"),
]
