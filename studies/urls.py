from django.urls import path

from studies.answering import views as generation
from studies.files import views as files
from studies.live.views import endpoints
from studies.live.views import models as live_models
from studies.views import setup

urlpatterns = [
    path("new-study/", setup.new_study, name="new_study"),
    path("studies/<slug:slug>/setup/", setup.setup, name="setup"),
    path("studies/<slug:slug>/setup/settings/", setup.edit_study, name="edit_study"),
    path("studies/<slug:slug>/setup/close/", setup.close_study, name="close_study"),
    path("studies/<slug:slug>/setup/reopen/", setup.reopen_study, name="reopen_study"),
    path("studies/<slug:slug>/setup/delete/", setup.delete_study, name="delete_study"),
    path("studies/<slug:slug>/setup/models/new/", live_models.add_model, name="add_model"),
    path("studies/<slug:slug>/setup/models/<int:pk>/retire/", setup.retire_model, name="retire_model"),
    path("studies/<slug:slug>/setup/models/<int:pk>/", live_models.edit_model, name="edit_model"),
    path("studies/<slug:slug>/setup/generate/", generation.generate, name="generate"),
    path("studies/<slug:slug>/setup/generate/progress/", generation.progress, name="generation_progress"),
    path("studies/<slug:slug>/setup/generate/cancel/", generation.cancel, name="cancel_generation"),
    path("studies/<slug:slug>/files/", files.upload, name="upload_file"),
    path("files/<uuid:file_id>/", files.serve, name="file"),
    path("files/<uuid:file_id>/picked/", files.picked, name="picked_file"),
    path("files/<uuid:file_id>/discard/", files.discard, name="discard_file"),
    path("endpoints/", endpoints.list_endpoints, name="endpoints"),
    path("endpoints/<int:pk>/", endpoints.edit_endpoint, name="edit_endpoint"),
    path("endpoints/<int:pk>/remove/", endpoints.delete_endpoint, name="remove_endpoint"),
]
