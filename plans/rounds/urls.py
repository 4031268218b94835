from django.urls import path

from plans.rounds import views

urlpatterns = [
    path("studies/<slug:slug>/setup/challenge/", views.challenge, name="challenge"),
    path("studies/<slug:slug>/rounds/<int:pk>/", views.show_round, name="round"),
    path("studies/<slug:slug>/rounds/<int:pk>/progress/", views.progress, name="round_progress"),
    path("studies/<slug:slug>/rounds/<int:pk>/resume/", views.resume, name="resume_round"),
    path("studies/<slug:slug>/rounds/<int:pk>/end/", views.end, name="end_round"),
    path("studies/<slug:slug>/rounds/<int:pk>/cancel/", views.cancel, name="cancel_round"),
]
