from django.urls import path

from reports.sharing import consent, views

urlpatterns = [
    path("me/sharing/", consent.choose_sharing, name="choose_sharing"),
    path("team/share/", views.share, name="share_team"),
    path("team/share/freeze/", views.freeze, name="freeze_team"),
    path("team/share/whole/", views.whole, name="whole_team"),
    path("team/share/report.<slug:format>", views.download, name="download_team"),
    path("people/<int:pk>/share/", views.share, name="share_person"),
    path("people/<int:pk>/share/freeze/", views.freeze, name="freeze_person"),
    path("people/<int:pk>/share/whole/", views.whole, name="whole_person"),
    path("people/<int:pk>/share/report.<slug:format>", views.download, name="download_person"),
    path("frozen/<int:record>/", views.frozen, name="frozen_report"),
    path("frozen/<int:record>/report.<slug:format>", views.download_frozen, name="download_frozen"),
]
