from django.urls import path

from reports.team import views

urlpatterns = [
    path("team/", views.leaderboard, name="team_ranking"),
    path("team/head-to-head/", views.head_to_head, name="head_to_head"),
    path("team/head-to-head/<int:model>/", views.opponents, name="opponents"),
    path("team/head-to-head/<int:model>/<int:other>/", views.pair, name="pair_votes"),
    path("people/", views.people, name="voters"),
    path("team/heat-map/", views.people, {"as_heat_map": True}, name="heat_map"),
    path("team/participation/", views.people, name="participation"),
    path("team/participation/<int:pk>/exclude/", views.exclude, name="exclude_voter"),
    path("team/participation/<int:pk>/include/", views.include, name="include_voter"),
]
