"""Under a study's set-up address."""

from django.urls import path

from voting.turnout.views import opening

urlpatterns = [
    path("open/", opening.open_study, name="open_study"),
    path("draft/", opening.return_to_draft, name="return_to_draft"),
    path("deadline/", opening.edit_deadline, name="edit_deadline"),
]
