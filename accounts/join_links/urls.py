from django.urls import path

from accounts.join_links import arriving, managing

urlpatterns = [
    path("join/group/<str:secret>/", arriving.join_group, name="join_group"),
    path("join/confirm/<str:signed>/", arriving.confirm_join, name="confirm_join"),
    path("people/join-links/", managing.join_links, name="join_links"),
    path("people/join-links/<int:pk>/", managing.edit, name="edit_join_link"),
    path("people/join-links/<int:pk>/revoke/", managing.revoke, name="revoke_join_link"),
]
