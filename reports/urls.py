from django.urls import include, path

from reports.person import finish
from reports.person import views as person

urlpatterns = [
    path("studies/<slug:slug>/me/", person.my_ranking, name="my_ranking"),
    path("studies/<slug:slug>/me/result/", finish.my_result, name="my_result"),
    path("studies/<slug:slug>/", include("reports.team.urls")),
    path("studies/<slug:slug>/", include("reports.sharing.urls")),
    path("studies/<slug:slug>/people/<int:pk>/", person.voter_ranking, name="voter_ranking"),
]
