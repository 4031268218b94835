from django.urls import include, path

from voting.tasks.views import battles, tasks
from voting.views import ballots, history, home

urlpatterns = [
    path("", home.home, name="home"),
    path("studies/<slug:slug>/", home.study_home, name="study"),
    path("studies/<slug:slug>/vote/", ballots.vote, name="vote"),
    path("studies/<slug:slug>/vote/next/", ballots.next_sitting, name="next_sitting"),
    path("studies/<slug:slug>/task/", tasks.new_task, name="new_task"),
    path("studies/<slug:slug>/setup/", include("voting.turnout.urls")),
    path("studies/<slug:slug>/history/", history.history, name="history"),
    path("ballots/<uuid:ballot_id>/", ballots.show_ballot, name="ballot"),
    path("ballots/<uuid:ballot_id>/vote/", ballots.cast, name="cast"),
    path("ballots/<uuid:ballot_id>/undo/", ballots.undo, name="undo"),
    path("ballots/<uuid:ballot_id>/live/", battles.live, name="live_answers"),
    path("ballots/<uuid:ballot_id>/follow-up/", battles.follow_up, name="follow_up"),
    path("ballots/<uuid:ballot_id>/stop/", battles.stop, name="stop_task"),
    path("ballots/<uuid:ballot_id>/retry/", battles.retry, name="retry_task"),
    path("ballots/<uuid:ballot_id>/rematch/", tasks.rematch, name="rematch"),
    path("ballots/<uuid:ballot_id>/share/", tasks.share, name="share_task"),
    path("ballots/<uuid:ballot_id>/delete/", tasks.delete, name="delete_task"),
]
