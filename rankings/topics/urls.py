from django.urls import path

from rankings.topics import views

urlpatterns = [
    path("studies/<slug:slug>/setup/topics/", views.topics, name="topics"),
    path("studies/<slug:slug>/setup/topics/merge/", views.merge, name="merge_topics"),
    path("studies/<slug:slug>/setup/topics/<int:pk>/", views.rename, name="rename_topic"),
]
