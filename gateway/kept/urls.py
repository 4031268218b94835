from django.urls import path

from gateway.kept import views

urlpatterns = [
    path("studies/<slug:slug>/vote/daily/", views.kept_requests, name="kept_requests"),
    path("studies/<slug:slug>/vote/daily/switch/", views.switch, name="switch_keeping"),
    path("studies/<slug:slug>/vote/daily/delete/", views.delete_all, name="delete_kept_requests"),
    path("studies/<slug:slug>/vote/daily/<uuid:request_id>/compare/", views.compare_request, name="compare_kept"),
    path("studies/<slug:slug>/vote/daily/<uuid:request_id>/delete/", views.delete_one, name="delete_kept_request"),
]
