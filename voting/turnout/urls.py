"""Under a study's set-up address."""

from django.urls import path

from voting.turnout.views import opening, reminders

urlpatterns = [
    path("open/", opening.open_study, name="open_study"),
    path("draft/", opening.return_to_draft, name="return_to_draft"),
    path("deadline/", opening.edit_deadline, name="edit_deadline"),
    path("remind/", reminders.remind, name="remind"),
    path("remind/schedule/", reminders.edit_schedule, name="schedule_reminders"),
    path("remind/channel/", reminders.connect_channel, name="connect_channel"),
    path("remind/channel/test/", reminders.try_channel, name="try_channel"),
    path("remind/channel/remove/", reminders.remove_channel, name="remove_channel"),
]
