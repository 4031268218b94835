from django.urls import include, path

urlpatterns = [
    path("", include("plans.decision.urls")),
    path("", include("plans.instructions.urls")),
    path("", include("plans.rounds.urls")),
]
