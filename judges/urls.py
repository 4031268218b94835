from django.urls import include, path

from judges.models import Judge
from judges.trust import views as trust
from judges.views import editing, head_start, profiles, runs
from judges.win_rates import views as win_rates

setup = [
    path("profiles/", profiles.list_profiles, name="profiles"),
    path("profiles/<int:pk>/remove/", profiles.remove_profile, name="remove_profile"),
    path("dimensions/new/", profiles.add_dimension, name="add_dimension"),
    path("dimensions/<int:pk>/remove/", profiles.remove_dimension, name="remove_dimension"),
    path("variants/new/", profiles.add_variant, name="add_variant"),
    path("head-start/", head_start.choose_head_start, name="head_start"),
    path("judges/new/", editing.add_judge, {"kind": Judge.Kind.LANGUAGE}, name="add_judge"),
    path("judges/new-reward-model/", editing.add_judge, {"kind": Judge.Kind.REWARD}, name="add_reward_judge"),
    path("judges/<int:pk>/", runs.run_judge, name="run_judge"),
    path("judges/<int:pk>/progress/", runs.progress, name="judging_progress"),
    path("judges/<int:pk>/cancel/", runs.cancel, name="cancel_judging"),
    path("judges/<int:pk>/edit/", editing.edit_judge, name="edit_judge"),
    path("judges/<int:pk>/remove/", editing.remove_judge, name="remove_judge"),
]

urlpatterns = [
    path("studies/<slug:slug>/setup/", include(setup)),
    path("studies/<slug:slug>/team/win-rates/", win_rates.win_rates, name="win_rates"),
    path("studies/<slug:slug>/judges/", trust.judge_list, name="judge_list"),
    path("studies/<slug:slug>/judges/<int:pk>/", trust.judge_trust, name="judge_trust"),
]
