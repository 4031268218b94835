from django.urls import include, path

from voting.tasks.views import battles, tasks
from voting.topics import views as topics
from voting.views import ballots, history, home

urlpatterns = [
    path("", home.home, name="home"),
    path("studies/<slug:slug>/", home.study_home, name="study"),
    path("studies/<slug:slug>/vote/", ballots.vote, name="vote"),
    path("studies/<slug:slug>/vote/next/", ballots.next_sitting, name="next_sitting"),
    path("studies/<slug:slug>/vote/topics/", topics.my_topics, name="my_topics"),
    path("studies/<slug:slug>/vote/topics/<int:pk>/resume/", topics.resume, name="resume_topic"),
    path("studies/<slug:slug>/setup/topics/groups/", topics.group_topics, name="group_topics"),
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
